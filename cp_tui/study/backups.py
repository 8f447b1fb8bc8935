"""Consistent copies of a study, taken while people work, and putting one back."""

import fcntl
import os
import shutil
import sqlite3
import stat
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.study.connection import SIDE_FILES, connect, explain
from cp_tui.study.soundness import verify

AUTOMATIC_SECONDS = 30 * 60
_KEPT_RECENT = 5
_KEPT_DAYS = 7


def folder(study: Path) -> Path:
    study = study.resolve()
    return study.with_name(f"{study.name}.backups")


def listed(study: Path, kind: str = "*") -> list[Path]:
    """The oldest first."""
    return sorted(folder(study).glob(f"[0-9]*Z-{kind}.db"))


def _new_name(study: Path, kind: str) -> Path:
    if not folder(study).exists():
        folder(study).mkdir(exist_ok=True, mode=0o700)
        # Whoever may write the study may back it up.
        if study.stat().st_mode & stat.S_IWGRP:
            folder(study).chmod(0o2770)
    return folder(study) / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{kind}.db"


def _copy(source: Path, destination: Path, mode: int) -> None:
    with paths.replacing(destination, 0o600) as scratch:
        try:
            with closing(connect(source, "ro")) as original, closing(connect(scratch)) as copy:
                original.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise explain(error, destination) from error
        verify(scratch)
        scratch.chmod(stat.S_IMODE(mode))


def back_up(study: Path, kind: str = "manual", destination: Path | None = None) -> Path:
    verify(study)
    if destination and destination.exists():
        raise CpTuiError(f"{destination} already exists. Choose another name.")
    destination = destination or _new_name(study, kind)
    _copy(study, destination, study.stat().st_mode)
    return destination


def back_up_before_upgrade(study: Path) -> Path:
    """Called under the study's write lock. Someone who may not write among the backups leaves it beside the study."""
    if folder(study).exists() and not os.access(folder(study), os.W_OK):
        return back_up(study, destination=study.with_name(f"{study.stem}-{_new_name(study, 'before-upgrade').name}"))
    _remove_unfinished(study, "before-upgrade")
    return back_up(study, "before-upgrade")


def _remove_unfinished(study: Path, kind: str) -> None:
    for unfinished in folder(study).glob(f".*-{kind}.db.*.part*"):
        unfinished.unlink()


def back_up_if_due(study: Path) -> Path | None:
    """Take an automatic backup if the last is old, keeping the newest few and one for each recent day."""

    def due() -> bool:
        return all(time.time() - last.stat().st_mtime > AUTOMATIC_SECONDS for last in listed(study, "auto")[-1:])

    # A backup must never be what fills the disk.
    if not due() or shutil.disk_usage(study.parent).free < 3 * study.stat().st_size + 2**26:
        return None
    from filelock import FileLock, Timeout

    lock = _new_name(study, "auto").with_name(".lock")
    try:
        with FileLock(lock, blocking=False, mode=stat.S_IMODE(study.stat().st_mode)):
            if not due():
                return None
            _remove_unfinished(study, "auto")
            made = back_up(study, "auto")
            automatic = listed(study, "auto")
            daily = list({backup.name[:8]: backup for backup in automatic}.values())
            for old in set(automatic) - {*automatic[-_KEPT_RECENT:], *daily[-_KEPT_DAYS:]}:
                old.unlink()
            return made
    except Timeout:
        return None


def newest_sound(study: Path) -> Path:
    for backup in reversed(listed(study)):
        try:
            if not backup.name.endswith("-replaced.db"):
                verify(backup, thorough=True)
                return backup
        except CpTuiError:
            continue
    raise CpTuiError(f"There is no sound backup in {folder(study)}. Name a backup file.")


def restore(study: Path, backup: Path) -> Path | None:
    """Put a backup in the study's place. Returns where the replaced file is kept, if there was one."""
    verify(backup, thorough=True)
    study = study.resolve()
    if study == backup.resolve():
        raise CpTuiError("The backup and the study are the same file. Name the study with --study.")
    if study.is_dir():
        raise CpTuiError(f"{study} is a folder. Name the study file with --study.")
    require_idle(study)
    kept = _new_name(study, "replaced") if study.exists() else None
    mode = (study if kept else backup).stat().st_mode
    with paths.replacing(study) as fresh:
        _copy(backup, fresh, mode)
        if kept:
            os.link(study, kept)
        for suffix in SIDE_FILES:
            if (side := Path(f"{study}{suffix}")).exists():
                side.rename(f"{kept}{suffix}" if kept else f"{side}.orphaned")
    return kept


def require_idle(study: Path) -> None:
    """Refuse to move a study that somebody has open, since their later saves would go to the old file."""
    if not Path(f"{study}-shm").exists():
        return
    with Path(f"{study}-shm").open("r+b") as shared:
        try:
            # Every connection in WAL mode holds a shared lock on this byte for as long as it is open.
            fcntl.lockf(shared, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 128)
        except OSError as error:
            raise CpTuiError(f"Somebody has {study} open. Ask everyone to quit, then run this again.") from error
