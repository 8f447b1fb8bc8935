"""Plain reading of tables, for upgrades that must go on working whatever becomes of the rest of the code."""

import json
import sqlite3
from typing import Any

Row = dict[str, Any]
NO_SAMPLE_DRAWN = -1  # what a freeze has as `allowed` where its bound is certain


def rows(db: sqlite3.Connection, sql: str) -> list[Row]:
    cursor = db.execute(sql)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def setting(db: sqlite3.Connection, name: str, default: object) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else default


def freeze_in_force(db: sqlite3.Connection) -> Row | None:
    found = rows(db, "SELECT * FROM freezes WHERE attempt = (SELECT attempt FROM labelling) ORDER BY rowid LIMIT 1")
    return found[0] if found else None
