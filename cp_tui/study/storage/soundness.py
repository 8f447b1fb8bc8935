"""Proving that a file is a sound study, without writing to it."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from cp_tui.errors import CpTuiError
from cp_tui.study.storage import migrations
from cp_tui.study.storage.connection import Connection, damaged, explain, not_a_study
from cp_tui.study.storage.reading import connect_to_read

Depth = Literal["header", "pages", "content"]
_PACKED = (
    ("predictions", "labels"),
    ("blocks", "lines"),
    ("blocks", "evidence"),
    ("batches", "suggestions"),
    ("freezes", "suggestions"),
)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except zlib.error as error:
        raise damaged(path) from error
    except sqlite3.Error as error:
        raise explain(error, path) from error


def require_file(path: Path) -> None:
    if not path.is_file():
        raise CpTuiError(
            f"There is no study at {path}.",
            "Check the name. If `cp-tui label` or `cp-tui prepare` was stopped while it made the study, run it again.",
        )


def verify(path: Path, thorough: bool = False) -> int:
    """The file's format number, or an error that says what is wrong with it."""
    require_file(path)
    with explained(path), closing(connect_to_read(path)[0]) as db:
        return check(db, path, "content" if thorough else "pages")


def check(db: Connection, path: Path, depth: Depth) -> int:
    if db.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
        raise not_a_study(path)
    file_format = migrations.format_of(db)
    if file_format > migrations.current_format():
        raise CpTuiError(f"{path} was written by a newer cp-tui, and was left untouched.", "Upgrade cp-tui.")
    pragma = {"pages": "quick_check", "content": "integrity_check"}.get(depth)
    if pragma and db.execute(f"PRAGMA {pragma}(1)").fetchone()[0] != "ok":
        raise damaged(path)
    if depth == "content":  # SQLite checks its own structure. Packed columns carry checksums of their content.
        for table, column in _PACKED:
            if db.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", [table]).fetchone():
                for (packed,) in db.execute(f"SELECT {column} FROM {table}"):
                    zlib.decompress(packed)
    return file_format
