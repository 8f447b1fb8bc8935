"""Where formats before 7 kept answers. Exports and backups in those formats are read without being upgraded first."""

import sqlite3

TABLES = ("resolutions", "verdicts", "glimpses")
NAME_COLUMNS = ("reviewer",)


def tables_of_answers(db: sqlite3.Connection) -> list[str]:
    """Those that a file of any format has."""
    sql = "SELECT name FROM sqlite_schema WHERE name IN ('judgments', 'resolutions', 'verdicts')"
    return [name for (name,) in db.execute(sql).fetchall()]


def take_out_of_resolutions(db: sqlite3.Connection, item: str, label: str) -> bool:
    """Remove a label from the reviews of an item. Returns False if the file's format has no such table."""
    if "resolutions" not in tables_of_answers(db):
        return False
    db.execute("DELETE FROM resolutions WHERE item = ? AND json(accepted) = json_array(?)", [item, label])
    kept = "(SELECT json_group_array(value) FROM json_each(accepted) WHERE value != ?)"
    db.execute(f"UPDATE resolutions SET accepted = {kept} WHERE item = ?", [label, item])
    return True
