"""A disposable store for what is slow to compute, so that an interrupted run loses one batch at most.

Nothing depends on it: a damaged row is computed again, and a cache that cannot be used is done without.
"""

import io
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from cp_tui import paths
from cp_tui.errors import CpTuiError

Arrays = tuple[np.ndarray, ...]
_DEFAULT_GIGABYTES = 10
_EVICTED_SHARE = 0.2


def cached(name: str, keys: Sequence[str], compute: Callable[[list[int]], Iterable[dict[int, Arrays]]]) -> list[Arrays]:
    """The arrays for each key. `compute` gets the positions of the missing keys and yields them in batches."""
    file = paths.home() / "cache" / f"{name}.db"
    limit = _limit()
    found: dict[int, Arrays] = {}
    with _tolerant(file), closing(_connect(file)) as db:
        for position, key in enumerate(keys):
            row = db.execute("SELECT CAST(content AS BLOB), crc FROM checked WHERE key = ?", [key]).fetchone()
            if row and row[0] and row[1] == _crc(key, row[0]):
                found[position] = _unpack(row[0])
        # Eviction takes this for the time of last use. The kernel's own stamps are too coarse to order quick uses.
        os.utime(file, ns=(time.time_ns(),) * 2)
    missing = [position for position in range(len(keys)) if position not in found]
    if missing:
        for batch in compute(missing):
            found.update(batch)
            with _tolerant(file), closing(_connect(file)) as db:
                _store(db, {keys[position]: _pack(arrays) for position, arrays in batch.items()})
                _evict(db, file, limit)
    return [found[position] for position in range(len(keys))]


def _limit() -> float:
    written = os.environ.get("CP_TUI_CACHE_GB") or _DEFAULT_GIGABYTES
    try:
        return float(written) * 10**9
    except ValueError as error:
        raise CpTuiError(f"CP_TUI_CACHE_GB is '{written}'.", "Set it to a number, such as 10.") from error


@contextmanager
def _tolerant(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            file.unlink(missing_ok=True)
    except OSError:
        pass


def _connect(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    is_new = not file.exists()
    if is_new:
        file.touch(0o600)  # Its rows tell of private texts, and someone may have made the folder for all to read.
    db = sqlite3.connect(file, timeout=5)
    db.execute("PRAGMA synchronous = OFF")
    if is_new:
        db.execute("PRAGMA auto_vacuum = FULL")
    db.execute("CREATE TABLE IF NOT EXISTS checked (key TEXT PRIMARY KEY, content BLOB, crc INTEGER)")
    return db


def _crc(key: str, content: bytes) -> int:
    return zlib.crc32(content, zlib.crc32(key.encode()))


def _store(db: sqlite3.Connection, contents: dict[str, bytes]) -> None:
    with db:
        rows = ((key, content, _crc(key, content)) for key, content in contents.items())
        db.executemany("INSERT OR REPLACE INTO checked VALUES (?, ?, ?)", rows)


def _evict(db: sqlite3.Connection, own: Path, limit: float) -> None:
    """Keeps the cache under `limit` bytes by deleting the longest unused files, then the oldest rows of `own`."""
    found = {file: file.stat() for file in own.parent.glob("*.db")}
    total = sum(status.st_size for status in found.values())
    for file in sorted(found.keys() - {own}, key=lambda file: found[file].st_mtime):
        if total > limit:
            with suppress(FileNotFoundError):
                file.unlink()
            total -= found[file].st_size
    if total > limit:
        share = 1 - limit / total * (1 - _EVICTED_SHARE)
        oldest = "SELECT rowid FROM checked ORDER BY rowid LIMIT (SELECT CAST(count(*) * ? AS INT) + 1 FROM checked)"
        with db:
            db.execute(f"DELETE FROM checked WHERE rowid IN ({oldest})", [share])


def _pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    for array in arrays:
        np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _unpack(content: bytes) -> Arrays:
    buffer = io.BytesIO(content)
    arrays = []
    while buffer.tell() < len(content):
        arrays.append(np.load(buffer, allow_pickle=False))
    return tuple(arrays)
