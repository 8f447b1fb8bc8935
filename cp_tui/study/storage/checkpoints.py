"""Moving saves from SQLite's write-ahead log into the study file, while nobody can write.

SQLite up to 3.51.2 can lose saves or damage a file if one connection commits just as another starts a checkpoint. Its
documentation calls this the WAL-reset bug. No mode of checkpoint avoids it: the modes that ask for the write lock carry
on without it if it is taken. So `connect` turns automatic checkpoints off, and ours run while a second connection holds
the write lock. The checkpoint at closing is safe, since SQLite runs it only with the whole file locked.
"""

from contextlib import suppress
from pathlib import Path

from cp_tui.study.storage.connection import Connection, Wait, connect

_LONG_LOG_BYTES = 4 * 2**20  # about the length at which SQLite would run a checkpoint by itself


class Checkpointer:
    def __init__(self, path: Path, db: Connection) -> None:
        self._log, self._db = Path(f"{path}-wal"), db
        # A log that starts again is cut to this size, so a larger one holds that much that is new.
        db.execute(f"PRAGMA journal_size_limit = {_LONG_LOG_BYTES}")
        self._lock_holder = connect(path)
        self._lock_holder.execute("PRAGMA user_version")  # It opens the log now, in case the study is moved later.

    def close(self) -> None:
        self._lock_holder.close()

    @property
    def log_is_long(self) -> bool:
        with suppress(OSError):
            return self._log.stat().st_size > _LONG_LOG_BYTES
        return False

    def run(self, wait: Wait) -> bool:
        """Returns whether everything was moved. Someone who is still reading can hold part of it back."""
        self._lock_holder.execute("BEGIN IMMEDIATE", wait=wait)
        try:
            is_busy, logged, moved = self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        finally:
            self._lock_holder.rollback()
        return not is_busy and moved == logged

    def empty_the_log_of_a_displaced_study(self) -> None:
        """A log that stayed behind would be replayed into the next file of the study's name."""
        self.run(self._db.wait())
        # Writers check the study's place once they have the lock, so nobody commits after the checkpoint above.
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
