"""Writing files so that a fault or a kill leaves the old one whole, and nothing lying about."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import socket
import stat
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil

_SCRATCH = re.compile(r"\..+\.(?P<host>[0-9a-f]{8})-(?P<pid>\d+)-[0-9a-f]{8}\.part(-wal|-shm|-journal)?")
_ABANDONED_SECONDS = 24 * 3600  # This applies to another host's files, whose process cannot be checked.


def _host() -> str:
    return f"{zlib.crc32(socket.gethostname().encode()):08x}"


def remove_abandoned_scratch(folder: Path) -> None:
    """Removes the scratch files and folders that killed commands left."""
    for left in folder.glob(".*.part*"):
        with suppress(OSError):  # It may be another account's.
            if not is_abandoned_scratch(left):
                continue
            if left.is_dir() and not left.is_symlink():
                shutil.rmtree(left)
            else:
                left.unlink()


def _scratch_name(destination: Path) -> Path:
    """Names a scratch file beside the destination, after tidying that folder."""
    with suppress(OSError):
        remove_abandoned_scratch(destination.parent)
    return destination.with_name(f".{destination.name[:100]}.{_host()}-{os.getpid()}-{secrets.token_hex(4)}.part")


def is_abandoned_scratch(scratch: Path) -> bool:
    name = _SCRATCH.fullmatch(scratch.name)
    if not name:
        return False
    if name["host"] == _host():
        return not psutil.pid_exists(int(name["pid"]))
    return time.time() - scratch.lstat().st_mtime > _ABANDONED_SECONDS


def point(link: Path, destination: Path) -> None:
    """Create or redirect a symbolic link in one step."""
    scratch = _scratch_name(link)
    scratch.symlink_to(destination)
    scratch.replace(link)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    folder = _scratch_name(parent / "folder")
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def own_like(path: Path, model: os.stat_result) -> None:
    """Gives a file the owner and group of `model`. Anyone but root can change only the group, if permitted."""
    with suppress(PermissionError):
        os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)


@contextmanager
def replacing(destination: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a scratch file that becomes `destination` only if the block finishes.

    A link is followed, and a device or a pipe is written to. A replaced file's owner stays, and so does its privacy.
    """
    if destination.exists() and not destination.is_file():
        with tempfile.NamedTemporaryFile() as made:
            yield Path(made.name)
            try:
                with destination.open("wb") as device:
                    shutil.copyfileobj(made, device)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(destination)) from error
        return
    real = Path(os.path.realpath(destination))
    side = re.fullmatch("(.+)-(wal|shm|journal)", real.name)
    if side and real.with_name(side[1]).exists():
        raise OSError(errno.EBUSY, f"it belongs to the database {side[1]}", str(destination))
    scratch = _scratch_name(real)
    try:
        scratch.touch(mode & real.stat().st_mode | stat.S_IWUSR | stat.S_IRUSR if real.exists() else mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(destination)) from error
    try:
        if real.exists() or (os.geteuid() == 0 and str(real.parent.stat().st_uid) == os.environ.get("SUDO_UID")):
            own_like(scratch, (real if real.exists() else real.parent).stat())
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(real)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):  # A write to a full disk names no file.
            raise OSError(error.errno, error.strerror, str(destination)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


def checksum(file: Path) -> str:
    """The file's SHA-256."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def have_same_bytes(one: Path, other: Path) -> bool:
    if not (one.is_file() and other.is_file()) or one.stat().st_size != other.stat().st_size:
        return False
    return checksum(one) == checksum(other)


def unused_name(path: Path) -> Path:
    """A free name for keeping a file or folder beside itself, such as notes.kept-1.csv or model.kept-1."""
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    names = (path.with_name(f"{stem}.kept-{number}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def keep_a_copy(file: Path) -> Path:
    """Gives a file that is about to be replaced a second name, and returns it."""
    kept = unused_name(file)
    try:
        os.link(file, kept)  # It takes no space, and the file keeps its owner.
    except FileExistsError:
        return keep_a_copy(file)
    except OSError:  # Some file systems have no hard links.
        with replacing(kept, 0o600) as scratch:
            shutil.copy2(file, scratch)
    return kept


def move_aside(path: Path) -> Path:
    """Renames a file, folder or link that is in the way, and returns its new name."""
    return path.rename(unused_name(path))
