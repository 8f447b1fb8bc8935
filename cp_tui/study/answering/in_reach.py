"""The labels that stay on screen below a short list of candidates, whatever that list holds."""

from collections import Counter

from cp_tui.annotation.answers import Answer
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import DIGITS
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.own_labels import is_own

COMMONEST_KEY = "."  # It is no digit, so the candidates keep theirs whichever label it stands for.


def has_unlisted_labels(task: Task) -> bool:
    return is_own(task) and len(task.labels.ids) > len(DIGITS)


def with_own_keys(labels: LabelSet, takes_letters: bool) -> dict[str, str]:
    """The label of each key that works on a screen."""
    return {key: it for it in labels.ids if (key := labels.key_of(it)) and (takes_letters or key.isdigit())}


class Commonest:
    """One person's commonest label. It rests on their own answers alone, so it tells nothing of a colleague's."""

    def __init__(self, labels: LabelSet) -> None:
        self.labels = labels
        self.label: str | None = None
        self._counts: Counter[str] = Counter()
        self._given: dict[str, list[str]] = {}  # by item

    def count(self, item: str, answer: Answer) -> None:
        """A changed answer replaces the earlier one. In a tie, the label that was ahead stays."""
        given = self.labels.all_present(answer.labels)
        taken_back = self._given.get(item, [])
        self._given[item] = given
        self._counts.subtract(taken_back)
        self._counts.update(given)
        if self.label in taken_back and not self._counts[self.label]:
            self.label = None
        for rival in self._counts if taken_back else given:
            if self._counts[rival] > (self._counts[self.label] if self.label else 0):
                self.label = rival
