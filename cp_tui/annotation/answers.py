"""Answers: what someone says about one unit. Labels are held by their ids, which outlive their names."""

import functools
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from cp_tui.text.extracts import normalised

OUTCOMES = ("answered", "none", "skipped", "flagged")


class Answer(ABC):
    labels: tuple[str, ...] = ()  # those that it accepts
    outcome = "answered"
    is_skip = False
    marks_text = False  # It points at parts of the text, and so differs from any answer that is not the same.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> Hashable:
        return self.outcome, frozenset(self.labels)

    @property
    def key(self) -> str:
        """It stands for the answer among a unit's candidates, and `read_answer` takes it back."""
        return json.dumps(self.stored(), ensure_ascii=False, separators=(",", ":"))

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

    def in_common_with(self, other: "Answer") -> "Answer":
        """The parts that both have."""
        return SeveralLabels(label for label in self.labels if label in other.labels)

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


class Entity(NamedTuple):
    start: int  # in the code points of its sentence
    end: int
    label: str
    words: str


class Entities(Answer):
    """All the entities of a sentence, which may have none."""

    marks_text = True

    def __init__(self, entities: Iterable[Sequence[Any]]) -> None:
        self.entities = tuple(sorted(Entity(*each) for each in entities))
        self.labels = tuple(dict.fromkeys(each.label for each in self.entities))

    @property
    def _identity(self) -> Hashable:
        return tuple(each[:3] for each in self.entities)

    def text(self, name_of: Callable[[str], str] = str) -> str:
        return ", ".join(f"{each.words} ({name_of(each.label)})" for each in self.entities) or "no entities"

    def with_labels(self, labels: Sequence[str]) -> Answer:
        becomes = dict(zip(self.labels, labels, strict=True))
        return Entities(each._replace(label=becomes[each.label]) for each in self.entities)

    def in_common_with(self, other: Answer) -> Answer:
        return Entities(each for each in self.entities if isinstance(other, Entities) and each in other.entities)

    def stored(self) -> dict[str, object]:
        return {"entities": self.entities}


class Extract(Answer):
    """The words of a passage that answer a question, or none. Two are the same if SQuAD's exact match says so."""

    marks_text = True

    def __init__(self, start_and_words: Sequence[Any] = (0, "")) -> None:
        self.start, self.words = int(start_and_words[0]), str(start_and_words[1])
        self.end = self.start + len(self.words)

    @property
    def _identity(self) -> Hashable:
        return normalised(self.words)

    def text(self, name_of: Callable[[str], str] = str) -> str:
        return self.words or "no answer"

    def in_common_with(self, other: Answer) -> Answer:
        return self if self == other else NONE_FITS

    def stored(self) -> dict[str, object]:
        return {"extract": [self.start, self.words]}


class Skip(Answer):
    is_skip = True

    def __init__(self, flagged: bool) -> None:
        self.outcome = "flagged" if flagged else "skipped"

    def stored(self) -> dict[str, object]:
        return {"flagged": self.outcome == "flagged"}


NONE_FITS, SKIPPED, FLAGGED = SeveralLabels(()), Skip(False), Skip(True)
_KINDS = {"label": OneLabel, "labels": SeveralLabels, "entities": Entities, "extract": Extract, "flagged": Skip}


@functools.lru_cache(maxsize=1024)
def read_answer(stored: str) -> Answer:
    ((kind, content),) = json.loads(stored).items()
    return _KINDS[kind](content)
