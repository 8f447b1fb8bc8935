"""Whose turn it is to run the learner, as only one process should at a time."""

import time
from collections.abc import Callable

from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, holder_of, is_suspended, new_holder

_LONGEST_SECONDS = 180  # Only this frees the turn of a screen that was killed on another host.


def take(study: Study, start: Callable[[], int]) -> str | None:
    """Call `start`, which returns its process's id, unless a learner is at work. Returns the holder of the turn."""
    with study.writing():
        for holder, since in study.db.execute("SELECT holder, held_at FROM learners").fetchall():
            if not has_left(holder) and not is_suspended(holder) and abs(time.time() - since) < _LONGEST_SECONDS:
                return None
        study.db.execute("DELETE FROM learners")
        study.insert("learners", [{"holder": (holder := holder_of(start())), "held_at": time.time()}])
    return holder


def give_up(study: Study, holder: str) -> None:
    with study.writing():
        study.db.execute("DELETE FROM learners WHERE holder = ?", [holder])


def hold_on(study: Study, share_read: float) -> None:
    """Keep the turn through the long work of reading a table, and tell the screens how far that has come."""
    with study.writing():
        study.db.execute("DELETE FROM learners")
        study.insert("learners", [{"holder": new_holder(), "held_at": time.time(), "share_read": share_read}])


def share_read(study: Study) -> float:
    return study.value("SELECT max(share_read) FROM learners") or 0
