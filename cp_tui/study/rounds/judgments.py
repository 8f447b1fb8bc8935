"""Judgments are appended to a study, and never changed."""

import functools
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from cp_tui import limits
from cp_tui.annotation.answers import FLAGGED, SKIPPED, Answer, SeveralLabels
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Opinion
from cp_tui.seeding import digest
from cp_tui.study.people import names
from cp_tui.study.people.names import CROWD
from cp_tui.study.storage.file import Study, new_uid, now
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet

EXPOSURES = ("original", "colleagues")
_JSON_COLUMNS = ("ticked", "rejected", "typed", "unaided", "shown")


class ShownSet(TypedDict):
    size: float | None
    in_set: list[int]
    probability: list[float]


class Shown(TypedDict, total=False):
    """What was on screen when a judgment was saved, or how an imported one was collected."""

    rows: list[str]
    calibration: str
    marks_visible: bool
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
    """One person's answer to one item. docs/reference/data.md describes the fields."""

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
        return SeveralLabels(self.accepted) if self.answered else FLAGGED if self.outcome == "flagged" else SKIPPED

    def opinion(self, task: Task) -> Opinion:
        rejected = None if task.has_one_answer else frozenset(self.rejected)
        return Opinion(self.annotator, self.answer, created_at=self.created_at, uid=self.uid, rejected=rejected)

    def as_counted(self, labels: LabelSet) -> "Judgment":
        """A copy whose written answers are read by today's rules. The stored one keeps their text."""
        if labels.has_former_labels:
            return self._relabelled(labels)
        if labels.closed or not (self.typed or self.unaided):
            return self
        typed = list(dict.fromkeys(label for written in self.typed for label in _answers(labels, written)))
        unaided: dict[str, float] = defaultdict(float)
        for written, weight in self.unaided.items():
            for label in (found := _answers(labels, written)):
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

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Judgment":
        values: dict[str, Any] = dict(row) | {name: json.loads(row[name]) for name in _JSON_COLUMNS}
        values.update(mode=Mode(row["mode"]), informed=bool(row["informed"]), surplus=bool(row["surplus"]))
        return cls(**values)


@functools.lru_cache(maxsize=2**16)
def _answers(labels: LabelSet, stored: str) -> list[str]:
    return labels.answers(stored) if len(stored) <= limits.ANSWER_CHARACTERS else [stored]


def latest(study: Study, item: str, annotator: str) -> Judgment | None:
    sql = "SELECT * FROM judgments WHERE item = ? AND annotator = ? ORDER BY revision DESC, created_at DESC LIMIT 1"
    row = study.db.execute(sql, [item, annotator]).fetchone()
    return Judgment.from_row(row) if row else None


def _content(judgment: Judgment) -> tuple:
    weights = {**judgment.unaided, "": judgment.shown.get("unanswered", 0)}
    rounded = {label: f"{weight:.9g}" for label, weight in weights.items()}
    return judgment.outcome, set(judgment.typed), rounded, judgment.picked, judgment.none_unrecorded


def unless_repeated(study: Study, task: Task, imported: Judgment) -> Judgment | None:
    """The judgment to store, or None if it repeats that annotator's last import of the item."""
    sql = "SELECT * FROM judgments WHERE item = ? AND annotator = ? AND mode = ? ORDER BY revision, created_at"
    earlier = list(map(Judgment.from_row, study.db.execute(sql, [imported.item, imported.annotator, Mode.IMPORT])))
    if earlier and _content(earlier[-1].as_counted(task.labels)) == _content(imported):
        return None
    if study.value("SELECT 1 FROM judgments WHERE uid = ?", imported.uid):
        return replace(imported, uid=digest(imported.uid, *(judgment.uid for judgment in earlier)))
    return imported


def count_and_last_time(study: Study) -> tuple[int, str | None]:
    both = "SELECT created_at FROM judgments UNION ALL SELECT created_at FROM verdicts"
    count, last = study.db.execute(f"SELECT count(*), max(created_at) FROM ({both})").fetchone()
    return count, last


def append(study: Study, judgment: Judgment) -> None:
    """Store a judgment as its annotator's next revision, flagged if they have seen an answer meanwhile."""
    pair = (judgment.item, judgment.annotator)
    with study.writing():
        if earlier := latest(study, *pair):
            judgment.revision, judgment.surplus = earlier.revision + 1, earlier.surplus
        judgment.informed = bool(study.value("SELECT 1 FROM exposures WHERE item = ? AND annotator = ?", *pair))
        study.insert("judgments", [vars(judgment)])
        for table in ("claims", "sightings", "second_looks"):
            study.db.execute(f"DELETE FROM {table} WHERE item = ? AND annotator = ?", pair)


def expose(study: Study, item: str, annotator: str, kind: str) -> None:
    """Record that someone has seen the "original" or their "colleagues"' answers."""
    with study.writing():
        row = {"item": item, "annotator": annotator, "kind": kind, "created_at": now()}
        study.insert("exposures", [row], "DO NOTHING")
        # Their answer could no longer count, so a place that they hold goes back to everyone.
        if study.db.execute("DELETE FROM claims WHERE item = ? AND annotator = ?", [item, annotator]).rowcount:
            study.db.execute("DELETE FROM cursors")


def history(study: Study, task: Task) -> Iterator[Judgment]:
    """Yields every revision of a task's judgments, the older first."""
    sql = """SELECT judgments.* FROM items JOIN judgments ON item = items.uid WHERE task = ?
             ORDER BY position, annotator, revision, created_at, judgments.uid"""
    return map(Judgment.from_row, study.db.execute(sql, [task.name]))


def counted_history(study: Study, task: Task) -> Iterator[Judgment]:
    """Every revision but those of excluded people, with written answers read by today's rules."""
    excluded = names.excluded(study)
    return (each.as_counted(task.labels) for each in history(study, task) if each.annotator not in excluded)


def counting(revisions: Iterable[Judgment]) -> dict[str, list[Judgment]]:
    """Returns, by item, each annotator's last answer from before they saw the original or a colleague's."""
    last: dict[str, dict[str, Judgment]] = defaultdict(dict)
    for judgment in revisions:
        if not judgment.informed and not judgment.surplus:
            last[judgment.item][judgment.annotator] = judgment
    return {item: list(by_annotator.values()) for item, by_annotator in last.items()}
