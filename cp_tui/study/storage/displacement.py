"""Noticing that an open study has been moved, deleted or replaced, and keeping what it held."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage import backups
from cp_tui.study.storage.checkpoints import Checkpointer
from cp_tui.study.storage.connection import Connection
from cp_tui.study.storage.presence import Presence

# Each table with a column that never changes. A labelling's uid does, when rows are added to its corpus.
_GROWING = {"judgments": "uid", "items": "uid", "labelling": "created_at"}
_REMEDY = "Quit, and run the command again."


class Watch:
    """Checks that an open study is still in place, since SQLite would go on writing to a log with no file."""

    def __init__(self, path: Path, db: Connection, presence: Presence, checkpointer: Checkpointer | None) -> None:
        self._path, self._db, self._presence = path, db, presence
        self._checkpointer = checkpointer
        self._rescued: Path | None = None
        self._state = self._file_state()
        self.remember()

    def _file_state(self) -> tuple[int, int]:
        status = self._presence.status
        return status.st_mtime_ns, status.st_size

    def _last_rows(self, *numbers: int) -> tuple:
        marks = ", ".join(f"(SELECT {column} FROM {table} WHERE rowid = ?)" for table, column in _GROWING.items())
        return tuple(self._db.execute(f"SELECT {marks}", numbers).fetchone())

    def remember(self) -> None:
        """Notes the last rows. Rows are only ever added, so a file without them is another file."""
        last = ", ".join(f"ifnull((SELECT max(rowid) FROM {table}), 0)" for table in _GROWING)
        self._numbers = tuple(self._db.execute(f"SELECT {last}").fetchone())
        self._rows = self._last_rows(*self._numbers)

    @property
    def overwritten(self) -> bool:
        state = self._file_state()
        if state != self._state:
            self._db.execute("PRAGMA shrink_memory")  # Cached pages would hide a copy made over the file.
            if self._last_rows(*self._numbers) != self._rows:
                return True
            self._state = state
        return False

    def require_in_place(self) -> None:
        if not self._presence.in_place:
            kept = self.keep()
            what = "moved" if self._presence.status.st_nlink else "deleted or replaced"
            raise CpTuiError(f"{self._path.name} was {what} while it was open. {kept}".strip(), _REMEDY)
        if self.overwritten:
            raise CpTuiError(f"{self._path.name} was overwritten while it was open.", _REMEDY)

    def keep(self) -> str:
        """Put every saved answer where it will be found, and say where."""
        if self._checkpointer:
            with suppress(sqlite3.Error, CpTuiError):
                self._checkpointer.empty_the_log_of_a_displaced_study()
        if self._presence.status.st_nlink:
            return "Earlier answers went with it."
        with suppress(CpTuiError, OSError):
            self._rescued = self._rescued or backups.rescue(self._path, self._db, self._presence.status)
        return f"Earlier answers are in {self._rescued}." if self._rescued else ""
