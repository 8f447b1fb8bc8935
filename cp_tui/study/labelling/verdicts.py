"""Verdicts: the label that someone gave one unit. They are appended, never changed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cp_tui.study.people.names import SIMULATED
from cp_tui.study.storage.file import Study, new_uid, now

LEARNING, SAMPLING, CHECKING, FINISHED = "learning", "sampling", "checking", "finished"
STAGES = (LEARNING, SAMPLING, CHECKING)
Offered = dict[str, float | None]  # the rows in order, each with its probability if that is shown


@dataclass
class Verdict:
    unit: int
    annotator: str
    label: str | None  # None for a skip
    stage: str  # in which the unit was asked about
    edit: bool  # whether they went back to change an answer
    offered: Offered
    seconds: float | None
    uid: str = field(default_factory=new_uid)
    created_at: str = field(default_factory=now)

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Verdict":
        values: dict[str, Any] = dict(row) | {"edit": bool(row["edit"]), "offered": json.loads(row["offered"])}
        return cls(**values)


class Answer(NamedTuple):
    """As much of a verdict as counts."""

    label: str | None
    stage: str
    annotator: str
    uid: str


def append(study: Study, verdict: Verdict) -> None:
    study.insert("verdicts", [vars(verdict)], "DO NOTHING")


def history(study: Study) -> Iterable[Verdict]:
    return map(Verdict.from_row, study.db.execute("SELECT * FROM verdicts ORDER BY created_at, uid"))


def last_of_each(study: Study) -> dict[tuple[int, str], Answer]:
    """By unit and annotator, the oldest first. The excluded have none."""
    last: dict[tuple[int, str], Answer] = {}
    sql = """SELECT unit, label, stage, annotator, uid FROM verdicts
             WHERE annotator NOT IN excluded ORDER BY created_at, uid"""
    for unit, *rest in study.db.execute(sql):
        answer = Answer(*rest)
        last.pop((unit, answer.annotator), None)
        last[unit, answer.annotator] = answer
    return last


def _weight(answer: Answer) -> tuple[bool, bool]:
    return bool(answer.label), answer.annotator != SIMULATED if answer.label else answer.stage != LEARNING


def counting(study: Study) -> dict[int, Answer]:
    """By unit: the latest label from a person, or else a simulated one, or else a skip."""
    counted: dict[int, Answer] = {}
    for (unit, _), answer in last_of_each(study).items():
        if unit not in counted or _weight(answer) >= _weight(counted[unit]):
            counted[unit] = answer
    return counted


def conflicts(study: Study) -> int:
    """The units that have different labels from different annotators, as after a merge."""
    given = {(unit, answer.label) for (unit, _), answer in last_of_each(study).items() if answer.label}
    return sum(count > 1 for count in Counter(unit for unit, _ in given).values())


def earlier(study: Study, annotator: str, back: int) -> Verdict | None:
    """Their present verdict on the unit that they were asked about `back` units ago, counting from 1."""
    sql = """SELECT * FROM verdicts WHERE +annotator = :name AND unit = (
        SELECT unit FROM verdicts WHERE annotator = :name AND edit = 0 ORDER BY rowid DESC LIMIT 1 OFFSET :skip)
        ORDER BY created_at DESC, uid DESC LIMIT 1"""
    row = study.db.execute(sql, {"name": annotator, "skip": back - 1}).fetchone()
    return Verdict.from_row(row) if row else None


def count_by(study: Study, annotator: str) -> int:
    return study.value("SELECT count(*) FROM verdicts WHERE annotator = ? AND edit = 0", annotator)


def recent_seconds(study: Study, most: int) -> list[float]:
    sql = "SELECT seconds FROM (SELECT seconds, edit FROM verdicts ORDER BY rowid DESC LIMIT ?) WHERE NOT edit"
    return [seconds for (seconds,) in study.db.execute(sql, [most]) if seconds is not None][::-1]


def seconds_by_name(study: Study) -> dict[str, list[float]]:
    """Only people's verdicts have a time."""
    found: dict[str, list[float]] = {}
    for name, seconds in study.db.execute(
        "SELECT annotator, seconds FROM verdicts WHERE NOT edit AND seconds NOT NULL"
    ):
        found.setdefault(name, []).append(seconds)
    return found
