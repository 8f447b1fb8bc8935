"""Connections to a study's SQLite file, and SQLite's errors in a user's words."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.storage import sqlite_version

_PATIENCE_SECONDS = 300
_SILENT_SECONDS = 3
_PAUSE_SECONDS = 0.0003
SIDE_FILES = ("-wal", "-shm", "-journal")
DATABASE_START = b"SQLite format 3\0"


class Busy(CpTuiError):
    """Somebody else has the study's lock. The same thing may be tried again."""


class NoRoom(CpTuiError):
    pass


class Damaged(CpTuiError):
    pass


class Wait:
    """One wait for a lock. It sleeps in Python, where Ctrl-C is heard."""

    def __init__(self, patience: float) -> None:
        self._started, self._patience, self._said = time.monotonic(), patience, False

    def pause(self, seconds: float = _PAUSE_SECONDS) -> None:
        waited = time.monotonic() - self._started
        if waited > self._patience:
            raise Busy("Another program is holding the study.", "If it is suspended, resume or end it; then try again.")
        if waited > _SILENT_SECONDS and not self._said:
            say("Waiting for another program that is writing to the study. Ctrl-C gives up.")
            self._said = True
        time.sleep(seconds if waited < 1 else 0.02)


class Connection(sqlite3.Connection):
    patience: float | None = None  # This many seconds replace the usual wait for a lock.

    def wait(self) -> Wait:
        return Wait(_PATIENCE_SECONDS if self.patience is None else self.patience)

    def execute(self, sql: str, parameters: Any = (), /, wait: Wait | None = None) -> sqlite3.Cursor:
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname not in ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY"):
                    raise
                wait = wait or self.wait()
                wait.pause()


def connect(path: Path, mode: str = "rw") -> Connection:
    sqlite_version.require_usable()
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    db = sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, factory=Connection)
    db.execute("PRAGMA wal_autocheckpoint = 0")  # checkpoints.py says why SQLite's own are unsafe.
    return db


def connect_to_scratch(in_memory: bool = False) -> Connection:
    """Opens an empty database. On disk it has no name, and so leaves nothing behind even after a kill."""
    sqlite_version.require_usable()
    return sqlite3.connect(":memory:" if in_memory else "", isolation_level=None, factory=Connection)


def copy_into(copy: Connection, original: Connection) -> None:
    wait = original.wait()

    def progress(status: int, _remaining: int, _total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:
            wait.pause()

    original.backup(copy, progress=progress, sleep=0)


@contextmanager
def transaction(db: Connection, begin: str | Callable[[], object]) -> Iterator[None]:
    """Commits the block, or rolls all of it back. Inside another transaction it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute(begin) if isinstance(begin, str) else begin()
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()


@contextmanager
def writers_held_off(path: Path) -> Iterator[None]:
    """Holds a study's write lock, and writes nothing."""
    with closing(connect(path)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def explain(error: sqlite3.Error, path: Path) -> CpTuiError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_NOTADB"):
        return not_a_study(path)
    if name.startswith("SQLITE_CORRUPT"):
        return damaged(path)
    if name.startswith("SQLITE_FULL"):
        return NoRoom("The disk is full.", f"Free some space where {path} is, then try again.")
    if name.startswith("SQLITE_IOERR"):
        return NoRoom("The disk failed or is full.", f"Check space and quota for {path}, then try again.")
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return forbidden(path)
    if name.startswith("SQLITE_BUSY"):
        return Busy(f"Another program is holding {path}.", "Close it, then try again.")
    return CpTuiError(f"Cannot use {path}: {error}.")


def not_a_study(path: Path) -> CpTuiError:
    return CpTuiError(
        f"{path} is not a cp-tui study.",
        "Check --study, or create one under a new name with `cp-tui label` or `cp-tui prepare`. "
        "If it was one, `cp-tui restore` brings back a backup.",
    )


def damaged(path: Path) -> CpTuiError:
    return Damaged(f"{path} is damaged, and was left untouched.", "`cp-tui restore` brings back a backup.")


def forbidden(path: Path) -> CpTuiError:
    return CpTuiError(
        f"You may not write to {path} or its folder.",
        "Ask the lab lead to run `cp-tui share` and add you to its group.",
    )
