"""Whose turn it is to run the learner, or to fine-tune the encoder. Only one process should do each at a time."""

import time
from collections.abc import Callable
from typing import NamedTuple

from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, holder_of, is_suspended, new_holder

_LONGEST_SECONDS = 180  # Only this frees the turn of a screen that was killed on another host.


class Turn(NamedTuple):
    table: str

    def is_taken(self, study: Study) -> bool:
        return any(
            not has_left(holder) and not is_suspended(holder) and abs(time.time() - since) < _LONGEST_SECONDS
            for holder, since in study.db.execute(f"SELECT holder, held_at FROM {self.table}").fetchall()
        )

    def take(self, study: Study, start: Callable[[], int]) -> str | None:
        """Call `start`, which returns its process's id, unless another is at work. Returns the holder of the turn."""
        with study.writing():
            if self.is_taken(study):
                return None
            study.db.execute(f"DELETE FROM {self.table}")
            holder = holder_of(start())
            study.insert(self.table, [{"holder": holder, "held_at": time.time()}])
        return holder

    def give_up(self, study: Study, holder: str) -> None:
        with study.writing():
            study.db.execute(f"DELETE FROM {self.table} WHERE holder = ?", [holder])

    def hold_on(self, study: Study, share_read: float) -> None:
        """Keep the turn through long work, and tell the screens how much of the table has been read."""
        with study.writing():
            study.db.execute(f"DELETE FROM {self.table}")
            study.insert(self.table, [{"holder": new_holder(), "held_at": time.time(), "share_read": share_read}])

    def share_read(self, study: Study) -> float:
        return study.value(f"SELECT max(share_read) FROM {self.table}") or 0


TO_LEARN, TO_TUNE = Turn("learners"), Turn("tuners")
