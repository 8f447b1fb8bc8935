"""A process's hold on a study file: it shows others that the file is open, and lines writers up in turn.

Both use Linux's open-file locks, on bytes far past any that SQLite locks. They need no side file, cross NFS, and
end with their process. Elsewhere they do nothing.
"""

import fcntl
import os
import struct
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_OPEN = 2**40
_TURNS = 2**41  # A writer locks this byte plus the microsecond at which it began to wait.
_TURN_LASTS = 10**6  # microseconds, so that a suspended process holds up the line no longer
_PAUSE_FOR_EACH, _FAR_BACK = 0.002, 12  # Those far back look seldom, and leave the CPU to the writer.
_FLOCK = struct.Struct("hhqqi4x")


def _lock(descriptor: int, kind: int, start: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _FLOCK.pack(kind, os.SEEK_SET, start, 1, 0))


def _held_byte(descriptor: int, start: int, end: int) -> int | None:
    """Returns a byte in this range that another process has locked, if there is one."""
    if sys.platform == "linux" and start < end:
        with suppress(OSError):
            asked = _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, start, end - start, 0)
            kind, _, found, _, _ = _FLOCK.unpack(fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, asked))
            return None if kind == fcntl.F_UNLCK else max(found, start)
    return None


def _count_held(descriptor: int, start: int, end: int, most: int) -> int:
    if not most or (found := _held_byte(descriptor, start, end)) is None:
        return 0
    after = _count_held(descriptor, found + 1, end, most - 1)
    return 1 + after + _count_held(descriptor, start, found, most - 1 - after)


# Closing any descriptor of a file drops SQLite's own locks on it, so a process keeps just one for each file.
_descriptors: dict[tuple[int, int], int] = {}
_users = Counter[tuple[int, int]]()


def _microsecond() -> int:
    return time.time_ns() // 1_000


def _identity(found: os.stat_result) -> tuple[int, int]:
    return found.st_dev, found.st_ino


class Presence:
    def __init__(self, path: Path) -> None:
        self._path, self._identity = path, _identity(path.stat())
        if self._identity not in _descriptors:
            _descriptors[self._identity] = os.open(path, os.O_RDONLY)
            _lock(_descriptors[self._identity], fcntl.F_RDLCK, _OPEN)
        self._descriptor = _descriptors[self._identity]
        _users[self._identity] += 1

    def close(self) -> None:
        _users[self._identity] -= 1
        if not _users[self._identity]:
            os.close(_descriptors.pop(self._identity))

    @property
    def in_place(self) -> bool:
        """Whether its name still means the file that was opened."""
        try:
            return _identity(self._path.stat()) == self._identity
        except OSError:
            return False

    @property
    def has_company(self) -> bool:
        """Whether another process has the file open."""
        return _held_byte(self._descriptor, _OPEN, _OPEN + 1) is not None

    @property
    def has_waiting_writers(self) -> bool:
        """Whether another process is in line to write."""
        now = _TURNS + _microsecond()
        return _held_byte(self._descriptor, now - _TURN_LASTS, now) is not None

    @property
    def status(self) -> os.stat_result:
        """This is the status of the file that was opened, wherever it is now."""
        return os.fstat(self._descriptor)

    @contextmanager
    def turn(self, pause: Callable[[float], None]) -> Iterator[None]:
        """Wait for those who came earlier. Left to SQLite, whoever has waited longest tries least often."""
        descriptor, mine = self._descriptor, _microsecond()
        _lock(descriptor, fcntl.F_RDLCK, _TURNS + mine)
        try:
            while ahead := _count_held(descriptor, _TURNS + _microsecond() - _TURN_LASTS, _TURNS + mine, _FAR_BACK):
                pause(ahead * _PAUSE_FOR_EACH)
            yield
        finally:
            _lock(descriptor, fcntl.F_UNLCK, _TURNS + mine)


def is_open(study: Path) -> bool:
    """Whether any process has it open, on any host."""
    if not study.is_file():
        return False
    if _identity(study.stat()) in _descriptors:
        return True
    with study.open("rb") as file:
        if _held_byte(file.fileno(), _OPEN, _OPEN + 1):
            return True
    # Other programs, and the first release, show only by the byte that every connection in WAL mode locks.
    try:
        with Path(f"{study}-shm").open("rb") as shared:
            return bool(_held_byte(shared.fileno(), 128, 129))
    except (FileNotFoundError, PermissionError):
        return False
