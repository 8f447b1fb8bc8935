"""Making a study the host's default, for a Unix group."""

import grp
import os
import pwd
import shutil
from contextlib import suppress
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.host import carrying
from cp_tui.notices import say
from cp_tui.study.storage import backups
from cp_tui.study.storage.connection import SIDE_FILES, writers_held_off
from cp_tui.study.storage.file import Study


def site_folder() -> Path:
    """Returns the host's folder, which is created readable by every account if need be."""
    site = paths.site()
    with suppress(PermissionError):  # It is reported below.
        if not site.exists():
            site.mkdir(parents=True)
            site.chmod(0o755)
    if not os.access(site, os.W_OK):
        raise CpTuiError(
            f"You may not write to {site}. Run this with sudo, or have an administrator give you that folder once: "
            f"sudo install -d -o $USER {site}"
        )
    return site


def share(study: Path, group: str) -> Path:
    """Move the study to a folder of its own, leaving a link behind, and return its new place.

    SQLite gives its side files the study's mode, and the folder's setgid bit gives them its group.
    """
    try:
        group_id = grp.getgrnam(group).gr_gid
    except KeyError as error:
        raise CpTuiError(f"There is no group '{group}'. Create it with `sudo groupadd {group}`.") from error
    if os.geteuid() and group_id not in (os.getegid(), *os.getgroups()):
        raise CpTuiError(f"You are not in the group {group}. Join it and log in again, or use sudo.")
    source = study.resolve()
    with Study.open(study) as opened:
        # Under sudo, the weights are not in this account's home but in the lead's.
        accounts = {source.stat().st_uid, int(os.environ.get("SUDO_UID") or os.geteuid())}
        homes = [Path(account.pw_dir) for account in pwd.getpwall() if account.pw_uid in accounts]
        site = site_folder()
        try:
            carrying.carry_weights(opened, homes, site)
        except (CpTuiError, OSError) as error:  # People can annotate without the weights.
            say(f"The study's weights were not copied, so other accounts may be unable to recalibrate. {error}")
    studies = site.resolve() / "studies"
    studies.mkdir(exist_ok=True)
    studies.chmod(0o755)
    owner = source.stat().st_uid
    destination = source if source.parent.parent == studies else _move(source, studies)
    for path in (destination.parent, *destination.parent.rglob("*")):
        if not path.is_symlink() and os.geteuid() in (0, path.stat().st_uid):
            os.chown(path, owner, group_id)
            path.chmod(0o2770 if path.is_dir() else 0o660)
    Study.open(destination).close()
    outputs.point(paths.host_study_link(), destination)
    return destination


def _move(source: Path, studies: Path) -> Path:
    backups.require_idle(source)
    names = (source.stem if number == 1 else f"{source.stem}-{number}" for number in range(1, 10**6))
    folder = next(studies / name for name in names if not (studies / name).exists())
    folder.mkdir(mode=0o700)
    with writers_held_off(source):  # A save made after the copy would be lost with the old file.
        destination = backups.back_up(source, destination=folder / source.name)
        if backups.folder(source).exists():
            shutil.move(backups.folder(source), backups.folder(destination))
        backups.note_former_place(destination, source.parent)
        outputs.point(source, destination)
    for suffix in SIDE_FILES:
        Path(f"{source}{suffix}").unlink(missing_ok=True)
    return destination
