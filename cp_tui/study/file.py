"""Opening, creating and writing to a study file."""

import json
import os
import secrets
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from cp_tui.errors import CpTuiError
from cp_tui.study import migrations
from cp_tui.study.filesystems import is_networked

_PATIENCE_SECONDS = 300
SIDE_FILES = ("-wal", "-shm", "-journal")
DEFAULT_SETTINGS = {"seed": 0, "training_share": 0.0, "hide_models": False, "mode": "mark", "guidelines": ""}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def new_uid() -> str:
    return secrets.token_hex(10)


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_PATIENCE_SECONDS, isolation_level=None)


def explain(error: sqlite3.Error, path: Path) -> CpTuiError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_NOTADB"):
        return _not_a_study(path)
    if name.startswith("SQLITE_CORRUPT"):
        return _damaged(path)
    if name.startswith("SQLITE_FULL"):
        return CpTuiError(f"The disk is full. Free some space where {path} is, then try again.")
    if name.startswith("SQLITE_IOERR"):
        return CpTuiError(f"The disk failed or is full. Check space and quota for {path}, then try again.")
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return _forbidden(path)
    if name.startswith("SQLITE_BUSY"):
        return CpTuiError(f"Another program is holding {path}. Close it, then try again.")
    return CpTuiError(f"Cannot use {path}: {error}.")


def _not_a_study(path: Path) -> CpTuiError:
    return CpTuiError(
        f"{path} is not a cp-tui study. Check --study, or create one under a new name with `cp-tui prepare`. "
        "If it was one, `cp-tui restore` brings back a backup."
    )


def _damaged(path: Path) -> CpTuiError:
    return CpTuiError(f"{path} is damaged, and was left untouched. `cp-tui restore` brings back a backup.")


def _forbidden(path: Path) -> CpTuiError:
    return CpTuiError(
        f"You may not write to {path} or its folder. Ask the lab lead to run `cp-tui share` and add you to its group."
    )


def verify(path: Path, thorough: bool = False) -> int:
    """The file's format number, once it has proved to be a sound study. Nothing is written to it."""
    if not path.is_file():
        raise CpTuiError(f"There is no study at {path}. Check the name, or create it with `cp-tui prepare`.")
    # A rollback journal left by a crash must be played back before the file can be judged.
    mode = "rw" if Path(f"{path}-journal").exists() else "ro"
    try:
        with closing(connect(path, mode)) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
                raise _not_a_study(path)
            version: int = db.execute("PRAGMA user_version").fetchone()[0]
            if version > migrations.current_format():
                raise CpTuiError(f"{path} was written by a newer cp-tui, and was left untouched. Upgrade cp-tui.")
            if db.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchone()[0] != "ok":
                raise _damaged(path)
            # SQLite checks its own structure. The packed labels carry checksums of their content.
            for (labels,) in db.execute("SELECT labels FROM predictions") if thorough else ():
                zlib.decompress(labels)
    except zlib.error as error:
        raise _damaged(path) from error
    except sqlite3.Error as error:
        raise explain(error, path) from error
    return version


class Study:
    """An open study. It belongs to the thread that opened it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = connect(path)
        self.db.row_factory = sqlite3.Row
        self.db.execute("PRAGMA foreign_keys = ON")
        self.db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def open(cls, path: Path) -> Self:
        path = Path(os.path.realpath(path))
        try:
            outdated = verify(path) < migrations.current_format()
            study = cls(path)
            if outdated:
                from cp_tui.study.backups import back_up

                back_up(path, "before-upgrade")
                migrations.migrate(study.db)
            if os.access(path, os.W_OK):
                study.db.execute(f"PRAGMA journal_mode = {'DELETE' if is_networked(path) else 'WAL'}")
        except PermissionError as error:
            raise _forbidden(path) from error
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
        if self.db.in_transaction:
            yield
            return
        try:
            self.db.execute(begin)
            try:
                yield
                self.db.execute("COMMIT")
            finally:
                self.db.rollback()
        except sqlite3.Error as error:
            raise explain(error, self.path) from error

    def writing(self) -> Any:
        """All or nothing. It takes the write lock first, since upgrading a read would fail instead of waiting."""
        return self._transaction("BEGIN IMMEDIATE")

    def reading(self) -> Any:
        """One consistent view, whatever others write meanwhile."""
        return self._transaction("BEGIN")

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def insert(self, table: str, rows: Iterable[Mapping[str, Any]], on_conflict: str = "") -> int:
        """Add rows, storing lists and mappings as JSON. Returns how many were new."""
        added = 0
        for row in rows:
            values = [to_json(value) if isinstance(value, list | tuple | dict) else value for value in row.values()]
            sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            added += self.db.execute(f"{sql} ON CONFLICT {on_conflict}" if on_conflict else sql, values).rowcount
        return added

    @property
    def settings(self) -> dict[str, Any]:
        stored = {name: json.loads(value) for name, value in self.db.execute("SELECT name, value FROM settings")}
        return DEFAULT_SETTINGS | stored

    def configure(self, settings: Mapping[str, Any]) -> None:
        with self.writing():
            rows = ({"name": name, "value": to_json(value)} for name, value in settings.items())
            self.insert("settings", rows, "(name) DO UPDATE SET value = excluded.value")


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


@contextmanager
def opened_or_created(path: Path, **fixed: Any) -> Iterator[Study]:
    """The study at `path`. A new one is private, and appears there only if the block finishes.

    `fixed` are the settings that decide roles. One that is not None must match an existing study.
    """
    fixed = {name: value for name, value in fixed.items() if value is not None}
    if os.path.lexists(path):
        with Study.open(path) as study:
            for name, value in fixed.items():
                if study.settings[name] != value:
                    raise CpTuiError(
                        f"This study's {name.replace('_', ' ')} is {study.settings[name]}. It fixes every item's "
                        f"role, so it cannot become {value}. Keep it, or start another study with --study."
                    )
            yield study
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{new_uid()}.part")
    try:
        scratch.touch(0o600)
        with closing(connect(scratch)) as db:
            migrations.migrate(db)
        with Study(scratch) as study:
            study.configure(DEFAULT_SETTINGS | {"secret": secrets.token_hex(16)} | fixed)
            yield study
            if not is_networked(path.parent):
                study.db.execute("PRAGMA journal_mode = WAL")
        if path.exists():
            raise CpTuiError(f"Another process has just created {path}. Run this again.")
        # A log left by a deleted study of the same name would be replayed into this one.
        for suffix in SIDE_FILES:
            if (leftover := Path(f"{path}{suffix}")).exists():
                leftover.rename(f"{leftover}.orphaned-{new_uid()[:6]}")
        scratch.rename(path)
    finally:
        scratch.unlink(missing_ok=True)
