"""What is left of a task's rounds, for whom, and about when they will end."""

import math
from collections.abc import Collection, Mapping

from cp_tui.study.rounds import queue
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted


class WorkLeft:
    def __init__(self, study: Study, task: Task) -> None:
        self._places = queue.places_left(study, task)
        self._closed_to = queue.closed_to(study, task)
        self._to_come = study.settings.to_come.get(task.name, 0)  # These items are still being prepared.
        self.working_now = queue.working_now(study, task)

    @property
    def answers(self) -> int:
        return sum(self._places.values()) + self._to_come

    def open_to(self, name: str) -> int:
        return len(self._places.keys() - self._closed_to.get(name, set())) + self._to_come

    def _beyond(self, names: Collection[str]) -> list[int]:
        """For each item that these people cannot finish, how many answers it would still lack."""
        closed = [self._closed_to.get(name, ()) for name in names]
        lacking = (places - sum(item not in each for each in closed) for item, places in self._places.items())
        return [count for count in lacking if count > 0]

    def about_further_people(self, names: Collection[str]) -> list[str]:
        """Says so if those who have taken part cannot finish the work between them."""
        lacking = self._beyond(names) if names else []
        if not lacking:
            return []
        people = "1 more person" if max(lacking) == 1 else f"{max(lacking):,} more people"
        return [
            f"The work needs {people}, for {counted(sum(lacking), 'answer')} to {counted(len(lacking), 'item')}. "
            "Nobody is asked about an item twice, or after seeing its answers in a review."
        ]

    def minutes(self, seconds_by_name: Mapping[str, float | None]) -> int | None:
        """Estimates how long those who are working now will take, or returns None if they cannot finish alone."""
        if not self.answers:
            return 0
        paces = {name: seconds for name in self.working_now if (seconds := seconds_by_name.get(name))}
        if self._beyond(paces):
            return None
        # The quickest run out of items first, and the others share what they leave.
        working = sorted(paces, key=lambda name: self.open_to(name) * paces[name])
        answers = self.answers
        while working:
            seconds = answers / sum(1 / paces[name] for name in working)
            first = working.pop(0)
            if not working or seconds <= self.open_to(first) * paces[first]:
                return math.ceil(seconds / 60)
            answers -= self.open_to(first)
        return None
