"""The part of the upgrade to format 6 that gives the features of release 0.2 their two later arrays.

Features are arrays in NumPy's file format, end to end and compressed. A screen may upgrade a study and never loads
NumPy, so this reads and writes their headers itself.
"""

import math
import re
import sqlite3
import struct
import zlib

_MAGIC = b"\x93NUMPY\x01\x00"
_HEADER = re.compile(rb"\{'descr': '.\w(?P<width>\d+)', 'fortran_order': \w+, 'shape': \((?P<shape>\d[\d, ]*)\)")
_ARRAYS_THEN = 5
_ADDED_TYPES = ("<u4", "<f2")  # of a row's terms, and of the file's confidence in its own label


def complete(db: sqlite3.Connection) -> None:
    for (first_unit,) in db.execute("SELECT first_unit FROM blocks").fetchall():
        (packed,) = db.execute("SELECT evidence FROM blocks WHERE first_unit = ?", [first_unit]).fetchone()
        try:
            arrays = zlib.decompress(packed)
            shapes = _shapes(arrays)
        except (zlib.error, struct.error, TypeError, ValueError):
            continue  # Whatever reads a damaged block reports it.
        if len(shapes) == _ARRAYS_THEN:
            units = shapes[0][0]
            arrays += b"".join(_without_columns(units, kind) for kind in _ADDED_TYPES)
            db.execute("UPDATE blocks SET evidence = ? WHERE first_unit = ?", [zlib.compress(arrays, 3), first_unit])


def _shapes(arrays: bytes) -> list[list[int]]:
    shapes, start = [], 0
    while start < len(arrays):
        (header_length,) = struct.unpack_from("<H", arrays, start + len(_MAGIC))
        start += len(_MAGIC) + 2
        header = _HEADER.match(arrays, start)
        if not header:
            raise ValueError("This is no array.")
        shape = [int(size) for size in re.findall(rb"\d+", header["shape"])]
        shapes.append(shape)
        start += header_length + math.prod(shape) * int(header["width"])
    return shapes


def _without_columns(rows: int, kind: str) -> bytes:
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': ({rows}, 0), }}"
    padded = header.ljust(117).encode() + b"\n"  # NumPy starts the data at a multiple of 64 bytes.
    return _MAGIC + struct.pack("<H", len(padded)) + padded
