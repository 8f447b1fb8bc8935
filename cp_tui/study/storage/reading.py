"""Reading a study wherever it is, without leaving side files that would lock its owner out."""

import os
import sqlite3
import stat
from contextlib import closing, suppress
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage import presence
from cp_tui.study.storage.connection import (
    Connection,
    NoRoom,
    connect,
    connect_to_scratch,
    copy_into,
    explain,
    forbidden,
)

_ATTEMPTS = 5


def connect_to_read(path: Path) -> tuple[Connection, CpTuiError | None]:
    """Connects to the file, or to a copy in memory together with the reason why the file cannot be written."""
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        return private_copy(path), forbidden(path)
    _mend_side_files(path)
    # A rollback journal left by a crash must be played back first.
    db = connect(path, "rw" if Path(f"{path}-journal").exists() else "ro")
    try:
        db.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        db.close()
        reason = explain(error, path)
        if not isinstance(reason, NoRoom):
            raise
        return private_copy(path), reason
    return db, None


def _mend_side_files(path: Path) -> None:
    """Mends the unwritable side files that another program can leave behind when it reads the study."""
    log, shared = Path(f"{path}-wal"), Path(f"{path}-shm")
    closed = [side for side in (log, shared) if side.exists() and not os.access(side, os.W_OK)]
    for side in closed:
        with suppress(OSError):
            if side.stat().st_uid == os.geteuid():
                side.chmod(stat.S_IMODE(path.stat().st_mode))
            elif (side == shared or not _size(log)) and not presence.is_open(path):
                side.unlink()


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def private_copy(path: Path) -> Connection:
    def state() -> tuple[int, int, int]:
        return path.stat().st_mtime_ns, _size(path), _size(Path(f"{path}-wal"))

    for _ in range(_ATTEMPTS):
        before, copy = state(), connect_to_scratch(in_memory=True)
        original, locks = _without_side_files(path)
        try:
            with closing(original):
                copy_into(copy, original)
        except sqlite3.DatabaseError:
            if state() == before:
                raise
            continue
        if locks or state() == before:
            return copy
    raise CpTuiError(f"{path} kept changing while it was read.", "Try again.")


def _without_side_files(path: Path) -> tuple[Connection, bool]:
    """A connection that creates no file, and whether it keeps writers from changing what it reads."""
    if Path(f"{path}-journal").exists():
        return connect(path, "ro"), True
    if not _size(Path(f"{path}-wal")):
        return connect(path, "ro&immutable=1"), False
    if _size(Path(f"{path}-shm")):
        return connect(path, "ro&readonly_shm=1"), True
    db = connect(path, "ro&vfs=unix-none")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # This keeps the log's index in memory.
    return db, False
