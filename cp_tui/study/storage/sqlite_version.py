"""Checking that Python's SQLite can read a study."""

import sqlite3
from contextlib import closing
from functools import cache

from cp_tui.errors import CpTuiError

OLDEST = (3, 33)  # the first that knows the table sqlite_schema
_REMEDY = "Install cp-tui with a Python that brings a newer SQLite, such as one from uv or conda-forge."


@cache
def _has_json_functions() -> bool:
    """They were optional before SQLite 3.38."""
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT json('[]')")
        except sqlite3.OperationalError:
            return False
    return True


def require_usable() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        needed = ".".join(map(str, OLDEST))
        raise CpTuiError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and cp-tui needs {needed} or newer.", _REMEDY
        )
    if not _has_json_functions():
        raise CpTuiError("This Python's SQLite was built without the JSON functions that cp-tui needs.", _REMEDY)
