"""Bringing a study file up to this version's format, with the numbered SQL in db/."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from cp_tui import paths

APPLICATION_ID = int.from_bytes(b"CPTU")


def scripts() -> list[Path]:
    return sorted(paths.shipped("db").glob("[0-9]*.sql"))


def current_format() -> int:
    return len(scripts())


def migrate(connection: sqlite3.Connection) -> None:
    """Apply what is pending. Each script and its new format number commit together or not at all."""
    import sqlite_utils

    migrations = sqlite_utils.Migrations("cp-tui")
    for number, script in enumerate(scripts(), start=1):

        @migrations(name=script.stem)
        def run(db: sqlite_utils.Database, number: int = number, script: Path = script) -> None:
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {number}")

    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))


def _statements(script: str) -> Iterator[str]:
    """One at a time, because executescript would commit the migration's transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
