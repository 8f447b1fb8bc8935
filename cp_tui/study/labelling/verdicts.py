"""Verdicts: the label that someone gave one unit. They are appended, never changed."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cp_tui.study.file import Study, new_uid, now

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


def counting(study: Study) -> dict[int, Answer]:
    """By unit. Each annotator's last verdict is theirs, and of those the latest label counts, or else a skip."""
    last: dict[tuple[int, str], Answer] = {}
    sql = "SELECT unit, label, stage, annotator, uid FROM verdicts ORDER BY created_at, uid"
    for unit, *rest in study.db.execute(sql):
        answer = Answer(*rest)
        last.pop((unit, answer.annotator), None)
        last[unit, answer.annotator] = answer
    counted: dict[int, Answer] = {}
    for (unit, _), answer in last.items():
        earlier = counted.get(unit)
        if answer.label or not earlier or not (earlier.label or answer.stage == LEARNING):
            counted[unit] = answer
    return counted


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
