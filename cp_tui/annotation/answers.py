"""Answers: what someone says about one unit. Labels are held by their ids, which outlive their names."""

import functools
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

OUTCOMES = ("answered", "none", "skipped", "flagged")


class Answer(ABC):
    labels: tuple[str, ...] = ()  # those that it accepts
    outcome = "answered"
    is_skip = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and (self.outcome, set(self.labels)) == (other.outcome, set(other.labels))

    def __hash__(self) -> int:
        return hash((self.outcome, frozenset(self.labels)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text()})"

    def text(self, name_of: Callable[[str], str] = str) -> str:
        """As people read it."""
        return ", ".join(map(name_of, self.labels)) or ("none fits" if self.outcome == "none" else self.outcome)

    def relabelled(self, present: Callable[[str], str | None]) -> "Answer | None":
        """The same answer after labels were merged. It is None if it used one that was removed."""
        labels = [present(label) for label in self.labels]
        if labels == list(self.labels):
            return self
        return None if None in labels else self.with_labels(list(map(str, labels)))

    def with_labels(self, labels: Sequence[str]) -> "Answer":
        return SeveralLabels(labels)

    @abstractmethod
    def stored(self) -> dict[str, object]:
        """As `read_answer` takes it back, once it is JSON."""


class OneLabel(Answer):
    def __init__(self, label: str) -> None:
        self.labels = (label,)

    def with_labels(self, labels: Sequence[str]) -> Answer:
        return OneLabel(*labels)

    def stored(self) -> dict[str, object]:
        return {"label": self.labels[0]}


class SeveralLabels(Answer):
    """Any number of labels, in no order that matters. With none, it says that none fits."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = tuple(dict.fromkeys(labels))
        self.outcome = "answered" if self.labels else "none"

    def stored(self) -> dict[str, object]:
        return {"labels": self.labels}


class Skip(Answer):
    is_skip = True

    def __init__(self, flagged: bool) -> None:
        self.outcome = "flagged" if flagged else "skipped"

    def stored(self) -> dict[str, object]:
        return {"flagged": self.outcome == "flagged"}


NONE_FITS, SKIPPED, FLAGGED = SeveralLabels(()), Skip(False), Skip(True)
_KINDS = {"label": OneLabel, "labels": SeveralLabels, "flagged": Skip}


@functools.lru_cache(maxsize=1024)
def read_answer(stored: str) -> Answer:
    ((kind, content),) = json.loads(stored).items()
    return _KINDS[kind](content)
