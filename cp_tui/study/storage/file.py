"""Opening, creating and writing to a study file."""

import errno
import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, fields
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from cp_tui import outputs
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.storage import backups, migrations, reading, soundness
from cp_tui.study.storage.checkpoints import Checkpointer
from cp_tui.study.storage.connection import (
    Busy,
    Connection,
    NoRoom,
    Wait,
    connect,
    explain,
    forbidden,
    to_json,
    transaction,
)
from cp_tui.study.storage.displacement import Watch
from cp_tui.study.storage.filesystems import is_networked
from cp_tui.study.storage.presence import Presence
from cp_tui.study.storage.settings import Settings

_CHECKED_AT_ONCE = 20 * 2**20  # bytes


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new_uid() -> str:
    return secrets.token_hex(10)


class Study:
    """An open study. It belongs to the thread that opened it."""

    def __init__(self, path: Path, db: Connection, refusal: CpTuiError | None = None) -> None:
        self.path = path
        self.db = db
        self.refusal = refusal  # why nothing may be written
        self.checked = True  # It is false while the check for damage is still to come.
        self.settings_at_opening = Settings()
        self._presence: Presence | None = None
        self._watch: Watch | None = None
        self._checkpointer: Checkpointer | None = None
        self._unsettled = False
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def open(cls, path: Path, upgrade: bool = True, check_later: bool = False) -> Self:
        """An older format is upgraded in place after a backup. A file that cannot be written is read into a copy.

        With `check_later`, the caller looks for damage in a large file, if `checked` is false.
        """
        path = Path(os.path.realpath(path))
        try:
            soundness.require_file(path)
            checked = not check_later or path.stat().st_size < _CHECKED_AT_ONCE
            with soundness.explained(path):
                study = cls._connect(path, upgrade, checked)
                study.checked, study.settings_at_opening = checked, study.settings
        except PermissionError as error:
            raise forbidden(path) from error
        return study

    @classmethod
    def _connect(cls, path: Path, upgrade: bool, checked: bool) -> Self:
        db, refusal = reading.connect_to_read(path)
        try:
            outdated = soundness.check(db, path, "pages" if checked else "header") < migrations.current_format()
        finally:
            if not refusal:
                db.close()
        if not refusal:
            try:
                if upgrade or not outdated:
                    return cls._connect_to_write(path, outdated)
                refusal = CpTuiError(f"{path} is of an older format.")
            except (NoRoom, OSError) as error:
                if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                refusal = NoRoom("The disk is too full to upgrade the study.", f"Free some space where {path} is.")
            db = reading.private_copy(path)
        migrations.migrate(db, path)
        return cls(path, db, refusal)

    @classmethod
    def _connect_to_write(cls, path: Path, outdated: bool) -> Self:
        presence = Presence(path)
        study = cls(path, connect(path))
        study._presence = presence
        try:
            if outdated:
                migrations.migrate(study.db, path, first=lambda: _announce_upgrade(path))
            wanted = "DELETE" if is_networked(path) else "WAL"
            if study.value(f"PRAGMA journal_mode = {wanted}") == "wal":
                study._checkpointer = Checkpointer(path, study.db)
            study._watch = Watch(path, study.db, presence, study._checkpointer)
        except BaseException:
            study.close()
            raise
        return study

    @property
    def in_place(self) -> bool:
        return not self._presence or self._presence.in_place

    @property
    def is_open_elsewhere(self) -> bool:
        return bool(self._presence and self._presence.has_company)

    @property
    def changes_by_others(self) -> int:
        """A number that changes whenever another connection has written to the study."""
        return self.value("PRAGMA data_version")

    @property
    def is_own(self) -> bool:
        return not self._presence or self._presence.status.st_uid == os.getuid()

    @property
    def overwritten(self) -> bool:
        """Whether another file's content has been copied over it. That may well read as damage."""
        try:
            return bool(self._watch and self._watch.overwritten)
        except Busy:
            return False
        except sqlite3.DatabaseError:
            return True

    def close(self) -> None:
        if self._watch and not self.in_place:
            say(f"{self.path} was moved, deleted or replaced while it was open. {self._watch.keep()}")
        if self._checkpointer:
            self._checkpointer.close()
        self.db.close()
        if self._presence:
            self._presence.close()
        self._presence = self._watch = self._checkpointer = None

    def settle(self) -> None:
        """Move what has been saved from the log into the file, so that it goes wherever the file goes.

        It gives way to anyone who is saving, and leaves the work for the next call.
        """
        if self._unsettled and self._presence and not self._presence.has_waiting_writers:
            with suppress(Busy):
                self._checkpoint(Wait(0))

    def _checkpoint(self, wait: Wait) -> None:
        if self._checkpointer:
            with suppress(sqlite3.Error):  # The log keeps the saves until the next time.
                self._unsettled = not self._checkpointer.run(wait)

    @property
    def _log_is_long(self) -> bool:
        return bool(self._checkpointer and self._checkpointer.log_is_long)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise explain(error, self.path) from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Opens a transaction that takes the write lock first, since upgrading a read would fail and not wait."""
        if self.refusal:
            raise self.refusal
        if self.db.in_transaction:
            yield
            return
        with soundness.explained(self.path), transaction(self.db, self._begin_writing):
            yield
        self._unsettled = True
        if self._watch:
            with suppress(sqlite3.Error, CpTuiError):  # It is saved, and must not be reported otherwise.
                self._watch.remember()
        if self._log_is_long:  # A large write should not leave this work to someone's next key.
            self.settle()

    def _begin_writing(self) -> None:
        """The next in line waits at the lock itself, so that no time is lost between writers."""
        wait = self.db.wait()
        with self._presence.turn(wait.pause) if self._presence else nullcontext():
            if self._watch:
                self._watch.require_in_place()
            if self._log_is_long:  # Writers have left no gap in which to settle.
                self._checkpoint(wait)
            self.db.execute("BEGIN IMMEDIATE", wait=wait)
            while self._watch and not self.in_place:  # It was moved during the wait for the lock.
                self.db.rollback()
                self._watch.require_in_place()
                self.db.execute("BEGIN IMMEDIATE", wait=wait)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Gives one consistent view of the study, whatever others write meanwhile."""
        with soundness.explained(self.path), transaction(self.db, "BEGIN"):
            yield

    def stamp(self, table: str, column: str) -> str:
        """Returns now, or just after the column's latest time, so that order survives a clock that ran fast."""
        latest = self.value(f"SELECT max({column}) FROM {table}")
        if not latest or latest < now():
            return now()
        return (datetime.fromisoformat(latest) + timedelta(microseconds=1)).isoformat(timespec="microseconds")

    def value(self, sql: str, *parameters: object, **named: object) -> Any:
        """Returns the first cell of a query's first row, or None if it has no rows."""
        row = self.db.execute(sql, named or parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def insert(self, table: str, rows: Iterable[Mapping[str, object]], on_conflict: str = "") -> int:
        """Add rows, storing lists and mappings as JSON. Returns how many were new."""
        added = 0
        for row in rows:
            values = [to_json(value) if isinstance(value, list | tuple | dict) else value for value in row.values()]
            sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            added += self.db.execute(f"{sql} ON CONFLICT {on_conflict}" if on_conflict else sql, values).rowcount
        return added

    @property
    def settings(self) -> Settings:
        stored = dict(self.db.execute("SELECT name, value FROM settings").fetchall())
        known = (each.name for each in fields(Settings))
        return Settings(**{name: json.loads(stored[name]) for name in known if name in stored})

    def configure(self, changes: Mapping[str, object]) -> None:
        with self.writing():
            rows = ({"name": name, "value": to_json(value)} for name, value in changes.items())
            self.insert("settings", rows, "(name) DO UPDATE SET value = excluded.value")


def _announce_upgrade(path: Path) -> None:
    backup = backups.back_up_anywhere(path, "before-upgrade")
    say(f"Upgrading {path}, which older versions of cp-tui will then refuse. The old file is kept as {backup}.")


@contextmanager
def opened_or_created(path: Path, seed: int | None = None, training_share: float | None = None) -> Iterator[Study]:
    """The study at `path`. A new one is private, and appears there only if the block finishes.

    The seed and the training share decide roles, so one that is given must match an existing study.
    """
    given = {"seed": seed, "training_share": training_share}
    fixed = {name: value for name, value in given.items() if value is not None}
    if os.path.lexists(path):
        with Study.open(path) as study:
            _require_settings(study, fixed)
            yield study
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with outputs.replacing(path, 0o600) as scratch:
        with Study(path, connect(scratch)) as study:  # Messages must call it by the name that the user gave.
            migrations.migrate(study.db, path)
            study.configure(asdict(Settings(context=True, secret=secrets.token_hex(16))) | fixed)
            yield study
            if not is_networked(path.parent):
                study.db.execute("PRAGMA journal_mode = WAL")
        if path.exists():
            raise CpTuiError(f"Another process has just created {path}.", "Run this again.")
        backups.set_logs_aside(path)


def _require_settings(study: Study, wanted: Mapping[str, object]) -> None:
    for name, value in wanted.items():
        present = getattr(study.settings, name)
        if present != value:
            raise CpTuiError(
                f"This study's {name.replace('_', ' ')} is {present}. It fixes every item's role, "
                f"so it cannot become {value}.",
                "Keep it, or start another study with --study.",
            )
