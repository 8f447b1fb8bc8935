"""Connections to a study's SQLite file, and SQLite's errors in a user's words."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cp_tui.errors import CpTuiError

_PATIENCE_SECONDS = 300
SIDE_FILES = ("-wal", "-shm", "-journal")


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_PATIENCE_SECONDS, isolation_level=None)


def connect_to_scratch() -> sqlite3.Connection:
    """An empty database on disk that has no name, and so leaves nothing behind even after a kill."""
    return sqlite3.connect("", isolation_level=None)


@contextmanager
def transaction(db: sqlite3.Connection, begin: str) -> Iterator[None]:
    """All or nothing. Inside another transaction it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute(begin)
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()


def use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this switch needs, and a colleague may be opening the file too."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def explain(error: sqlite3.Error, path: Path) -> CpTuiError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_NOTADB"):
        return not_a_study(path)
    if name.startswith("SQLITE_CORRUPT"):
        return damaged(path)
    if name.startswith("SQLITE_FULL"):
        return CpTuiError("The disk is full.", f"Free some space where {path} is, then try again.")
    if name.startswith("SQLITE_IOERR"):
        return CpTuiError("The disk failed or is full.", f"Check space and quota for {path}, then try again.")
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return forbidden(path)
    if name.startswith("SQLITE_BUSY"):
        return CpTuiError(f"Another program is holding {path}.", "Close it, then try again.")
    return CpTuiError(f"Cannot use {path}: {error}.")


def not_a_study(path: Path) -> CpTuiError:
    return CpTuiError(
        f"{path} is not a cp-tui study.",
        "Check --study, or create one under a new name with `cp-tui prepare`. "
        "If it was one, `cp-tui restore` brings back a backup.",
    )


def damaged(path: Path) -> CpTuiError:
    return CpTuiError(f"{path} is damaged, and was left untouched.", "`cp-tui restore` brings back a backup.")


def forbidden(path: Path) -> CpTuiError:
    return CpTuiError(
        f"You may not write to {path} or its folder.",
        "Ask the lab lead to run `cp-tui share` and add you to its group.",
    )
