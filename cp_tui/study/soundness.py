"""Proving that a file is a sound study, without writing to it."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study import migrations
from cp_tui.study.connection import connect, damaged, explain, not_a_study


def verify(path: Path, thorough: bool = False) -> int:
    """The file's format number, or an error that says what is wrong with it."""
    if not path.is_file():
        raise CpTuiError(f"There is no study at {path}.", "Check the name, or create it with `cp-tui prepare`.")
    # A rollback journal left by a crash must be played back before the file can be judged.
    mode = "rw" if Path(f"{path}-journal").exists() else "ro"
    try:
        with closing(connect(path, mode)) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
                raise not_a_study(path)
            file_format = migrations.format_of(db)
            if file_format > migrations.current_format():
                raise CpTuiError(f"{path} was written by a newer cp-tui, and was left untouched.", "Upgrade cp-tui.")
            check = "integrity_check" if thorough else "quick_check"
            if db.execute(f"PRAGMA {check}(1)").fetchone()[0] != "ok":
                raise damaged(path)
            if thorough:  # SQLite checks its own structure. The packed labels carry checksums of their content.
                for (labels,) in db.execute("SELECT labels FROM predictions"):
                    zlib.decompress(labels)
    except zlib.error as error:
        raise damaged(path) from error
    except sqlite3.Error as error:
        raise explain(error, path) from error
    return file_format
