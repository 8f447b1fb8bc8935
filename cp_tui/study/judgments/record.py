"""A judgment: one person's answer to a round's item or a corpus's unit, or a review's decision about either."""

import functools
import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from cp_tui import limits
from cp_tui.annotation.answers import FLAGGED, SKIPPED, Answer, SeveralLabels, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW, Offered, Opinion
from cp_tui.study.people.names import CROWD
from cp_tui.study.storage.file import new_uid, now
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet

_UNIT = "unit "
_JSON_COLUMNS = ("ticked", "rejected", "typed", "unaided", "shown")
_FLAGS = ("informed", "surplus", "edit", "set_aside")


def item_of(unit: int) -> str:
    """What judgments, exposures and notes call a corpus's unit."""
    return f"{_UNIT}{unit}"


def is_a_unit(item: str) -> bool:
    return item.startswith(_UNIT)


def unit_of(item: str) -> int:
    return int(item.removeprefix(_UNIT))


class ShownSet(TypedDict):
    size: float | None
    in_set: list[int]
    probability: list[float]


class Shown(TypedDict, total=False):
    """What was on screen when a judgment was saved, or how an imported one was collected."""

    rows: list[str]
    in_reach: dict[str, str]  # by key, the labels that stood below the rows
    calibration: str
    marks_visible: bool
    probability: list[float | None]  # of each of a corpus's rows, if the model's choice was shown
    confidence: float
    sets: dict[str, ShownSet]
    saw_rows: bool  # They saw the candidates before the round turned to cloze, so their answer is not unaided.
    viewed_sets: bool
    viewed_attention: bool
    picked: bool  # It was picked from a list. The key is present only if its file had an outcome column.
    unanswered: float  # the share of a crowd that gave no answer
    people: int  # This many of a crowd gave an answer, if its file counted them.
    arm: str  # Only a trial's judgments have an arm.


@dataclass
class Judgment:
    """A row of the table `judgments`. docs/reference/data.md describes the fields."""

    item: str
    annotator: str
    mode: Mode
    outcome: str
    ticked: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)
    unaided: dict[str, float] = field(default_factory=dict)
    shown: Shown = field(default_factory=lambda: Shown())
    seconds: float | None = None
    revision: int = 1
    informed: bool = False
    surplus: bool = False
    uid: str = field(default_factory=new_uid)
    created_at: str = field(default_factory=now)
    stage: str = ""
    edit: bool = False
    additions: int = 0
    set_aside: bool = False
    whole: Answer | None = None  # A corpus's answer is kept whole, since it may be more than its labels.

    @classmethod
    def of_answer(cls, item: str, annotator: str, answer: Answer, offered: Offered, suggested: bool) -> "Judgment":
        """An answer that says nothing of the candidates which it leaves out: a corpus's, or a review's."""
        shown = Shown(rows=list(offered), marks_visible=suggested)
        if any(chance is not None for chance in offered.values()):
            shown["probability"] = list(offered.values())
        is_of_a_corpus = is_a_unit(item)
        return cls(
            item,
            annotator,
            Mode.LABEL if is_of_a_corpus else Mode.MARK,
            answer.outcome,
            ticked=[label for label in answer.labels if label in offered],
            typed=[label for label in answer.labels if label not in offered],
            shown=shown,
            whole=answer if is_of_a_corpus else None,
        )

    def with_in_reach(self, labels: Mapping[str, str]) -> "Judgment":
        """A copy that records those labels as shown below its rows."""
        if not labels or not self.rows:
            return self
        return replace(self, shown={**self.shown, "in_reach": dict(labels)})

    @property
    def is_of_a_corpus(self) -> bool:
        return is_a_unit(self.item)

    @property
    def unit(self) -> int:
        return unit_of(self.item)

    @property
    def is_a_review(self) -> bool:
        return self.stage == REVIEW

    @property
    def offered(self) -> Offered:
        chances = self.shown.get("probability", [None] * len(self.rows))
        return dict(zip(self.rows, chances, strict=True))

    @property
    def suggested(self) -> bool:
        return self.shown.get("marks_visible", False)

    @property
    def accepted(self) -> list[str]:
        return list(dict.fromkeys([*self.unaided, *self.ticked, *self.typed])) if self.answered else []

    @property
    def weight(self) -> float:
        return sum(self.unaided.values()) or 1.0

    @property
    def picked(self) -> bool:
        return not self.mode.is_on_screen and self.shown.get("picked", bool(self.typed))

    @property
    def none_unrecorded(self) -> bool:
        """Whether it was picked from a list, in a file that had no way to say that nothing fitted."""
        return self.picked and "picked" not in self.shown

    @property
    def asked_unaided(self) -> bool:
        return self.mode.starts_unaided or not (self.mode.is_on_screen or self.picked)

    @property
    def marks_all_that_fit(self) -> bool:
        """Whether one person went through a whole list."""
        return self.answered and self.annotator != CROWD and (self.mode.ticks_all_that_fit or self.picked)

    @property
    def rows(self) -> list[str]:
        return self.shown.get("rows", [])

    @property
    def answered(self) -> bool:
        return self.outcome in ("answered", "none")

    @property
    def answer(self) -> Answer:
        if self.whole:
            return self.whole
        if self.answered:
            return SeveralLabels(self.accepted)
        return FLAGGED if self.outcome == "flagged" else SKIPPED

    def opinion(self, task: Task) -> Opinion:
        rejects_all_others = task.has_one_answer or self.whole or self.is_a_review
        rejected = None if rejects_all_others else frozenset(self.rejected)
        return Opinion(self.annotator, self.answer, self.stage, self.created_at, self.uid, rejected=rejected)

    def as_counted(self, labels: LabelSet) -> "Judgment":
        """A copy whose written answers are read by today's rules. The stored one keeps their text."""
        if self.whole:
            return replace(self, whole=self.whole.relabelled(labels.present) or SKIPPED)
        if labels.has_former_labels:
            return self._relabelled(labels)
        if labels.closed or not (self.typed or self.unaided):
            return self
        typed = list(dict.fromkeys(label for written in self.typed for label in _answers(labels, written)))
        unaided: dict[str, float] = defaultdict(float)
        for written, weight in self.unaided.items():
            found = _answers(labels, written)
            for label in found:
                unaided[label] += weight / len(found)
        if (typed, unaided) == (self.typed, self.unaided):
            return self
        shown, kept, total = self.shown.copy(), sum(unaided.values()), sum(self.unaided.values())
        if self.picked and not typed:
            shown["picked"] = True
        if self.annotator == CROWD and 0 < kept < total:
            shown["unanswered"] = 1 - (1 - shown.get("unanswered", 0)) * kept / total
        emptied = self.outcome == "answered" and not (typed or unaided or self.ticked)
        return replace(
            self,
            outcome="skipped" if emptied else self.outcome,
            rejected=[] if emptied else [label for label in self.rejected if label not in (*typed, *unaided)],
            typed=typed,
            unaided={label: weight * total / kept for label, weight in unaided.items()},
            shown=shown,
        )

    def _relabelled(self, labels: LabelSet) -> "Judgment":
        """An answer that had only removed labels becomes a skip."""
        ticked, typed, unaided = (labels.all_present(each) for each in (self.ticked, self.typed, self.unaided))
        accepted, weights = {*ticked, *typed, *unaided}, [(labels.present(it), w) for it, w in self.unaided.items()]
        emptied = self.outcome == "answered" and not accepted
        return replace(
            self,
            outcome="skipped" if emptied else self.outcome,
            ticked=ticked,
            rejected=[] if emptied else [label for label in labels.all_present(self.rejected) if label not in accepted],
            typed=[label for label in typed if label not in ticked],
            unaided={label: sum(weight for given, weight in weights if given == label) for label in unaided},
            shown=self.shown | Shown(rows=labels.all_present(self.rows)) if self.rows else self.shown,
        )

    def as_row(self) -> dict[str, Any]:
        row = vars(self) | {"unit": self.unit if self.is_of_a_corpus else None, "answer": self.answer.stored()}
        del row["whole"]
        return row

    @classmethod
    def from_values(cls, row: Mapping[str, Any]) -> "Judgment":
        """The reverse of `as_row`."""
        values: dict[str, Any] = dict(row, mode=Mode(row["mode"]))
        unit, answer = values.pop("unit"), values.pop("answer")
        return cls(**values, whole=None if unit is None else read_answer(json.dumps(answer)))

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Judgment":
        values: dict[str, Any] = dict(row, mode=Mode(row["mode"]))
        values |= {name: json.loads(row[name]) for name in _JSON_COLUMNS}
        values |= {name: bool(row[name]) for name in _FLAGS}
        unit, answer = values.pop("unit"), values.pop("answer")
        return cls(**values, whole=None if unit is None else read_answer(answer))


@functools.lru_cache(maxsize=2**16)
def _answers(labels: LabelSet, stored: str) -> list[str]:
    return labels.answers(stored) if len(stored) <= limits.ANSWER_CHARACTERS else [stored]
