"""Telling which study a file is a copy of. Every copy carries the random secret that the study was made with."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from cp_tui.study.storage.connection import connect

_SMALLEST_PAGE = 512


def secret_of(file: Path) -> str:
    """Returns "" for a file that is no readable study. It takes no lock and leaves no side file."""
    try:
        if not file.is_file() or file.stat().st_size % _SMALLEST_PAGE:
            return ""
        with closing(connect(file, "ro&immutable=1")) as db:
            row = db.execute("SELECT value FROM settings WHERE name = 'secret'").fetchone()
        return str(json.loads(row[0])) if row else ""
    except (sqlite3.Error, OSError, ValueError, TypeError):
        return ""
