"""Opening, creating and writing to a study file."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from cp_tui.errors import CpTuiError
from cp_tui.progress import say
from cp_tui.study import backups, migrations
from cp_tui.study.connection import (
    SIDE_FILES,
    connect,
    connect_to_scratch,
    explain,
    forbidden,
    to_json,
    transaction,
    use_write_ahead_log,
)
from cp_tui.study.filesystems import is_networked
from cp_tui.study.settings import Settings
from cp_tui.study.soundness import verify


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new_uid() -> str:
    return secrets.token_hex(10)


class Study:
    """An open study. It belongs to the thread that opened it."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path = path
        self.db = db
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def open(cls, path: Path, upgrade: bool = True) -> Self:
        """An older format is upgraded in place after a backup or, for someone who may only read it, in a copy."""
        path = Path(os.path.realpath(path))
        try:
            outdated = verify(path) < migrations.current_format()
            writable = os.access(path, os.W_OK)
            if outdated and not (upgrade and writable and os.access(path.parent, os.W_OK)):
                return cls(path, _upgraded_copy(path))
            study = cls(path, connect(path))
            if outdated:
                migrations.migrate(study.db, first=lambda: _announce_upgrade(path))
            if writable and is_networked(path):
                study.db.execute("PRAGMA journal_mode = DELETE")
            elif writable:
                use_write_ahead_log(study.db)
        except PermissionError as error:
            raise forbidden(path) from error
        except sqlite3.Error as error:
            raise explain(error, path) from error
        return study

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise explain(error, self.path) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        try:
            with transaction(self.db, begin):
                yield
        except sqlite3.Error as error:
            raise explain(error, self.path) from error

    def writing(self) -> AbstractContextManager[None]:
        """All or nothing. It takes the write lock first, since upgrading a read would fail instead of waiting."""
        return self._transaction("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view, whatever others write meanwhile."""
        return self._transaction("BEGIN")

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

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
        return Settings(
            **{known.name: json.loads(stored[known.name]) for known in fields(Settings) if known.name in stored}
        )

    def configure(self, changes: Mapping[str, object]) -> None:
        with self.writing():
            rows = ({"name": name, "value": to_json(value)} for name, value in changes.items())
            self.insert("settings", rows, "(name) DO UPDATE SET value = excluded.value")


def _announce_upgrade(path: Path) -> None:
    backup = backups.back_up_before_upgrade(path)
    say(f"Upgrading {path}, which older versions of cp-tui will then refuse. The old file is kept as {backup}.")


def _upgraded_copy(path: Path) -> sqlite3.Connection:
    """It refuses writes as the file itself would, since they would be lost with the copy."""
    copy = connect_to_scratch()
    with closing(connect(path, "ro")) as original:
        original.backup(copy)
    migrations.migrate(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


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
    scratch = path.with_name(f".{path.name}.{new_uid()}.part")
    try:
        scratch.touch(0o600)
        with Study(scratch, connect(scratch)) as study:
            migrations.migrate(study.db)
            study.configure(asdict(Settings(secret=secrets.token_hex(16))) | fixed)
            yield study
            if not is_networked(path.parent):
                use_write_ahead_log(study.db)
        if path.exists():
            raise CpTuiError(f"Another process has just created {path}.", "Run this again.")
        # A log left by a deleted study of the same name would be replayed into this one.
        for suffix in SIDE_FILES:
            if (leftover := Path(f"{path}{suffix}")).exists():
                leftover.rename(f"{leftover}.orphaned-{new_uid()[:6]}")
        scratch.rename(path)
    finally:
        scratch.unlink(missing_ok=True)


def _require_settings(study: Study, wanted: Mapping[str, object]) -> None:
    for name, value in wanted.items():
        present = getattr(study.settings, name)
        if present != value:
            raise CpTuiError(
                f"This study's {name.replace('_', ' ')} is {present}. It fixes every item's role, "
                f"so it cannot become {value}.",
                "Keep it, or start another study with --study.",
            )
