"""Consistent copies of a study, taken while people work, and putting one back."""

import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.study.storage import presence, whereabouts
from cp_tui.study.storage.connection import SIDE_FILES, Connection, Damaged, connect, copy_into
from cp_tui.study.storage.identity import secret_of
from cp_tui.study.storage.migrations import former_tables
from cp_tui.study.storage.reading import connect_to_read
from cp_tui.study.storage.soundness import check, explained, require_file, verify
from cp_tui.study.storage.written import WrittenFiles

AUTOMATIC_SECONDS = 30 * 60
_KEPT_RECENT = 5
_KEPT_DAYS = 7
_CLOCK_SLACK_SECONDS = 300  # between a host and its file server


def folder(study: Path) -> Path:
    return whereabouts.backups_folder(study)


def _now() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"


def listed(study: Path, kind: str = "*") -> list[Path]:
    """Lists backups, the oldest first. One from the future was made by a wrong clock, and counts as old."""
    now = f"{_now()}~"
    return sorted(folder(study).glob(f"[0-9]*Z-{kind}.db"), key=lambda backup: (backup.name < now, backup.name))


def _make_folder(study: Path, like: os.stat_result) -> None:
    if not folder(study).exists():
        folder(study).mkdir(exist_ok=True, mode=0o700)
        outputs.own_like(folder(study), like)
        # Whoever may write the study may back it up.
        if like.st_mode & stat.S_IWGRP:
            folder(study).chmod(0o2770)


def _new_name(study: Path, kind: str, like: os.stat_result) -> Path:
    _make_folder(study, like)
    return folder(study) / f"{_now()}-{kind}.db"


def _write(original: Connection, destination: Path, like: os.stat_result) -> None:
    """Writes a verified copy, with the owner and permissions of `like`."""
    with outputs.replacing(destination, 0o600) as scratch:
        with explained(destination), closing(connect(scratch)) as copy:
            copy_into(copy, original)
            copy.execute("PRAGMA journal_mode = DELETE")
        try:
            verify(scratch)
        except Damaged as error:  # It must not be taken for damage to the study.
            raise CpTuiError(f"The copy for {destination} came out damaged.", "Check the disk.") from error
        outputs.own_like(scratch, like)
        scratch.chmod(stat.S_IMODE(like.st_mode) | stat.S_IWUSR)


def back_up(study: Path, kind: str = "manual", destination: Path | None = None) -> Path:
    require_file(study)
    with explained(study), closing(connect_to_read(study)[0]) as original:
        check(original, study, "pages")
        if destination and destination.is_file():
            raise CpTuiError(f"{destination} already exists. Choose another name.")
        if not destination and not os.access(folder(study) if folder(study).exists() else study.parent, os.W_OK):
            raise CpTuiError(f"You may not write to {folder(study)}.", "Name a file elsewhere: `cp-tui backup FILE`.")
        if destination and not destination.exists():
            real = Path(os.path.realpath(destination))
            set_logs_aside(real)
            WrittenFiles.of(study).note(real, "backup")  # It is noted first, since a killed backup leaves a part.
        destination = destination or _new_name(study, kind, study.stat())
        _write(original, destination, study.stat())
    return destination


def set_logs_aside(database: Path) -> None:
    """A log left by a deleted database would be replayed into a new one of the same name."""
    for suffix in SIDE_FILES:
        log = Path(f"{database}{suffix}")
        if log.exists():
            log.rename(f"{log}.orphaned-{secrets.token_hex(3)}")


def back_up_anywhere(study: Path, kind: str) -> Path:
    """Takes a backup, and leaves it beside the study if this user may not write to the folder of backups."""
    if folder(study).exists() and not os.access(folder(study), os.W_OK):
        return back_up(study, destination=study.with_name(f"{study.stem}-{_now()}-{kind}.db"))
    return back_up(study, kind)


def back_up_before_change(study: Path) -> Path:
    made = back_up_anywhere(study, "before-change")
    for old in _disposable(listed(study, "before-change"), made)[:-_KEPT_RECENT]:
        with suppress(PermissionError):
            old.unlink(missing_ok=True)
    return made


def _disposable(older: Iterable[Path], newest: Path) -> list[Path]:
    """Leaves out the backups of an earlier study of the same name, and any that someone has used as a study."""
    secret, found = secret_of(newest), []
    for backup in older:
        with suppress(FileNotFoundError):  # Another command has just removed it.
            if secret_of(backup) == secret and not whereabouts.has_been_opened(backup):
                found.append(backup)
    return found


def note_former_place(study: Path, place: Path) -> None:
    """Copies that lay beside the study before it moved must still be found."""
    _make_folder(study, study.stat())
    (folder(study) / whereabouts.FORMER_PLACE).write_bytes(os.fsencode(place))


def every_copy(study: Path) -> list[Path]:
    """Returns the files in the folder of backups, the backups beside the study, and this account's named backups."""
    return whereabouts.Whereabouts(study).backups()


def rescue(study: Path, still_open: Connection, like: os.stat_result) -> Path:
    """Copy a study that no name leads to any more: among its backups, or failing that into the user's folder."""
    with suppress(OSError):
        rescued = _new_name(study, "rescued", like)
        _write(still_open, rescued, like)
        return rescued
    paths.home().mkdir(parents=True, exist_ok=True)
    rescued = paths.home() / f"{study.stem}-{_now()}-rescued.db"
    _write(still_open, rescued, like)
    return rescued


def back_up_if_due(study: Path) -> Path | None:
    """Take an automatic backup if the last is old, keeping the newest few and one for each recent day."""

    def due() -> bool:
        ages = (time.time() - backup.stat().st_mtime for backup in listed(study, "auto"))
        return not any(-_CLOCK_SLACK_SECONDS < age < AUTOMATIC_SECONDS for age in ages)

    # A backup must never be what fills the disk.
    if not due() or shutil.disk_usage(study.parent).free < 3 * study.stat().st_size + 2**26:
        return None
    from filelock import FileLock, Timeout

    lock = _new_name(study, "auto", study.stat()).with_name(".lock")
    try:
        with FileLock(lock, blocking=False, mode=stat.S_IMODE(study.stat().st_mode)):
            outputs.own_like(lock, study.stat())
            if not due():
                return None
            made = back_up(study, "auto")
            automatic = _disposable(listed(study, "auto"), made)
            daily = list({backup.name[:8]: backup for backup in automatic}.values())
            for old in set(automatic) - {*automatic[-_KEPT_RECENT:], *daily[-_KEPT_DAYS:]}:
                old.unlink()
            return made
    except Timeout:
        return None


def _judgment_count(backup: Path) -> int:
    with suppress(CpTuiError), explained(backup), closing(connect_to_read(backup)[0]) as db:
        tables = former_tables.tables_of_answers(db)
        return sum(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables)
    return -1


def newest_sound(study: Path) -> Path:
    """Judgments are only added, so between two restores their number tells age better than any clock."""
    periods: list[list[Path]] = [[]]
    for backup in listed(study):
        if backup.name.endswith("-replaced.db"):
            periods.append([])
        else:
            periods[-1].append(backup)
    for backup in reversed([backup for period in periods for backup in sorted(period, key=_judgment_count)]):
        with suppress(CpTuiError):
            verify(backup, thorough=True)
            return backup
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
    kept = _new_name(study, "replaced", study.stat()) if study.exists() else None
    with outputs.replacing(study) as fresh:
        with explained(backup), closing(connect_to_read(backup)[0]) as original:
            _write(original, fresh, (study if kept else backup).stat())
        if not kept and folder(study).exists():  # A backup belongs to whoever took it, and its folder to the owner.
            outputs.own_like(fresh, folder(study).stat())
        if kept:
            os.link(study, kept)
            for suffix in SIDE_FILES:
                side = Path(f"{study}{suffix}")
                if side.exists():
                    side.rename(f"{kept}{suffix}")
        else:
            set_logs_aside(study)
    return kept


def require_idle(study: Path) -> None:
    """Refuse to move a study that somebody has open, since their later saves would go to the old file."""
    if presence.is_open(study):
        raise CpTuiError(f"Somebody has {study} open. Ask everyone to quit, then run this again.")
