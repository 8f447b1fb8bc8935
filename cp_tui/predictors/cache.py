"""A disposable store for what is slow to compute, so that an interrupted run loses one batch at most."""

import io
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

import numpy as np

from cp_tui import paths
from cp_tui.errors import CpTuiError

Arrays = tuple[np.ndarray, ...]


def cached(name: str, keys: Sequence[str], compute: Callable[[list[int]], Iterable[dict[int, Arrays]]]) -> list[Arrays]:
    """The arrays for each key. `compute` gets the positions of the missing keys and yields them in batches."""
    file = paths.home() / "cache" / f"{name}.db"
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with closing(sqlite3.connect(file, timeout=120)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, content BLOB)")
            rows = (db.execute("SELECT content FROM arrays WHERE key = ?", [key]).fetchone() for key in keys)
            found = {position: _unpack(row[0]) for position, row in enumerate(rows) if row}
            if missing := [position for position in range(len(keys)) if position not in found]:
                for batch in compute(missing):
                    found.update(batch)
                    with db:
                        packed = [(keys[position], _pack(arrays)) for position, arrays in batch.items()]
                        db.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?)", packed)
    except sqlite3.DatabaseError as error:
        raise CpTuiError(f"Cannot use the cache {file}: {error}. It is safe to delete.") from error
    return [found[position] for position in range(len(keys))]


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
