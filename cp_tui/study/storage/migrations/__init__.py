"""Bringing a study up to this version's format, with the numbered SQL in db/ and the steps in this folder."""

import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from cp_tui import paths
from cp_tui.study.storage.connection import Connection, transaction
from cp_tui.study.storage.migrations import false_certificates, short_features, unstored_facts

APPLICATION_ID = int.from_bytes(b"CPTU")


def _finish_format_6(db: sqlite3.Connection, study: Path) -> None:
    short_features.complete(db)
    unstored_facts.fill_in(db)
    false_certificates.withdraw(db, study)


# What SQL alone cannot do, by the script that it follows
_FURTHER_STEPS = {"0006_what_claims_rest_on": _finish_format_6}


def scripts() -> list[Path]:
    return sorted(paths.shipped("db").glob("[0-9]*.sql"))


def current_format() -> int:
    return len(scripts())


def format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def broken_references(db: sqlite3.Connection) -> int:
    return len(db.execute("PRAGMA foreign_key_check").fetchall())


def migrate(
    db: Connection, study: Path, to_format: int | None = None, first: Callable[[], object] | None = None
) -> None:
    """Apply every pending script in one transaction, so that a kill or a fault leaves the old format whole.

    `study` is the file that `db` holds, or is a copy of.
    Whoever gets the write lock does the work, after calling `first`. A colleague who waited finds nothing to do.
    """
    to_format = to_format or current_format()
    # Rebuilding a table drops it for a moment. SQLite ignores this pragma inside a transaction.
    db.execute("PRAGMA foreign_keys = OFF")
    try:
        with transaction(db, "BEGIN IMMEDIATE"):
            if format_of(db) >= to_format:
                # Read their schema while holding the lock. Later, a busy file would make a new table seem missing.
                db.execute("SELECT count(*) FROM sqlite_schema").fetchone()
                return
            if first:
                first()
            already_broken = broken_references(db)
            _apply(db, study, scripts()[:to_format])
            if broken_references(db) > already_broken:
                raise sqlite3.IntegrityError("the upgrade would lose rows, and was undone")
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {to_format}")
    finally:
        db.execute("PRAGMA foreign_keys = ON")


def _apply(db: sqlite3.Connection, study: Path, wanted: list[Path]) -> None:
    import sqlite_utils

    migrations = sqlite_utils.Migrations("cp-tui")
    for script in wanted:

        @migrations(name=script.stem)
        def run(_: sqlite_utils.Database, script: Path = script) -> None:
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
            if script.stem in _FURTHER_STEPS:
                _FURTHER_STEPS[script.stem](db, study)

    migrations.apply(sqlite_utils.Database(db, execute_plugins=False, recursive_triggers=False))


def _statements(script: str) -> Iterator[str]:
    """Splits a script into statements, because executescript would commit the migration's transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
