"""What the planner decided: batches to learn from, and then the freeze. Neither ever changes."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from cp_tui.annotation.answers import Answer
from cp_tui.study.labelling import earlier_work, opinions
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.goal import Goal, goal_for
from cp_tui.study.labelling.suggestions import AnySuggestions, Suggestions
from cp_tui.study.storage.file import Study, new_uid

FAILURE_CHANCE = 0.05
NO_SAMPLE = -1  # as the number of errors allowed
_TIMED = ("judgments", "label_changes", "arrivals")  # A batch is told from earlier answers and changes by its time.
DOUBTFUL, RANDOM, FOR_THE_PILOT, TO_LOOK_AGAIN = "doubtful", "random", "pilot", "second look"
OPENING = "opening"  # It is random too, but tests nothing.
TO_CONFIRM = "finds"  # Where a label is sought with two opinions, every find is settled before the freeze.
BATCH_KINDS = (DOUBTFUL, RANDOM, FOR_THE_PILOT, TO_LOOK_AGAIN, OPENING, TO_CONFIRM)
# The present attempt's freeze. One that came later, with another copy's work, never takes its place.
_PRESENT = "FROM freezes WHERE attempt = (SELECT attempt FROM labelling) AND NOT rehearsal ORDER BY rowid LIMIT 1"


class Work(NamedTuple):
    """A number of answers, with a range that is meant to hold it in four runs of five."""

    expected: int = 0
    least: int = 0
    most: int = 0

    def plus(self, answers: int) -> "Work":
        return Work(*(max(0, each + answers) for each in self))

    @classmethod
    def of_row(cls, row: sqlite3.Row) -> "Work":
        return cls(row["expected_work"], *json.loads(row["work_range"]))


@dataclass(frozen=True)
class Batch:
    suggestions: AnySuggestions
    work: Work  # after it
    kind: str = DOUBTFUL
    created_at: str = ""  # once it is stored
    tuning: str = ""  # the fine-tuned encoder that had a part in its suggestions
    prices: Mapping[Fraction, Work] = field(default_factory=dict)  # the work after it, under each of the usual bounds

    @classmethod
    def of_row(cls, row: sqlite3.Row, labelling: Labelling) -> "Batch":
        prices = {Fraction(error): Work(*map(int, work)) for error, work in json.loads(row["prices"]).items()}
        suggestions = Suggestions.of_row(row, labelling)
        return cls(suggestions, Work.of_row(row), row["kind"], row["created_at"], row["tuning"], prices)


@dataclass(frozen=True)
class Freeze:
    suggestions: AnySuggestions  # for every unit: first the pool, from least to most doubtful, and then the rest
    error: Fraction
    pool: int  # With one opinion, these are the units that were neither settled nor asked for. With two, all are.
    sample: list[int]  # places in the pool, in order
    allowed: int
    work: Work  # after the sample
    program: str  # the version of cp-tui that drew the sample
    seed: str  # the sample's own
    overlap: int
    attempt: int
    created_at: str
    from_people: Sequence[int] = ()  # the units whose frozen label was a person's
    find: str = ""  # the label that is sought. `error` then stands for the number of its rows that may be missed.
    recall: Fraction = Fraction(95, 100)
    tuning: str = ""  # the fine-tuned encoder that had a part in its labels
    chosen_seed: str = ""  # the user's seed, if the sample's follows from that
    tests_earlier_answers: bool = True  # The pool holds the units that were answered before a label was added.
    caution: str = ""  # for the certificate

    @cached_property
    def goal(self) -> Goal:
        return goal_for(self.error, self.find, self.recall)

    def is_an_error(self, place: int, answer: Answer) -> bool:
        return self.goal.is_an_error(answer, lambda: self.suggestions.answer(place))

    @property
    def most_wrong(self) -> int:
        return int(self.error * len(self.suggestions.units))

    @cached_property
    def sampled_units(self) -> frozenset[int]:
        return frozenset(self.suggestions.units[place] for place in self.sample)


class Attempt(NamedTuple):
    """A sample that was drawn to certify the corpus, in this study or in a copy that it took in."""

    goal: Goal
    overlap: int
    sample: int
    units: int  # that its corpus had
    is_present: bool
    study: str = ""  # another's name, if the attempt came with its answers


def batches(study: Study, labelling: Labelling, kind: str | None = None) -> list[Batch]:
    rows = study.db.execute("SELECT * FROM batches WHERE kind = coalesce(?, kind) ORDER BY rowid", [kind])
    return [Batch.of_row(row, labelling) for row in rows]


def freeze(study: Study, labelling: Labelling) -> Freeze | None:
    row = study.db.execute(f"SELECT * {_PRESENT}").fetchone()
    if not row:
        return None
    names = ("pool", "allowed", "program", "seed", "overlap", "attempt", "created_at", "find", "tuning")
    plain = {name: row[name] for name in (*names, "chosen_seed", "caution")}
    plain |= {"recall": Fraction(row["recall"]), "tests_earlier_answers": bool(row["tests_earlier_answers"])}
    plain |= {name: json.loads(row[name]) for name in ("sample", "from_people")}
    return Freeze(Suggestions.of_row(row, labelling), Fraction(row["error"]), work=Work.of_row(row), **plain)


def freeze_uid(study: Study) -> str | None:
    return study.value(f"SELECT uid {_PRESENT}")


def attempts(study: Study) -> list[Attempt]:
    """Those that lower the confidence. The same sample of the same frozen labels is one attempt, however often drawn.

    A rehearsal was about simulated answers, so it has no bearing on a claim about people's alone. A withdrawn sample
    could never have been chosen for its luck. Once a corpus is certified, a larger one is a new claim.
    """
    sql = f"""SELECT error, find, recall, overlap, json_array_length(sample), units, max(uid IS (SELECT uid {_PRESENT}))
              FROM freezes WHERE allowed != {NO_SAMPLE} AND withdrawn = '' AND (NOT rehearsal OR ?)
              AND uid NOT IN {earlier_work.CLOSED}
              GROUP BY attempt, seed, error, overlap, find, recall, sample, suggestions ORDER BY attempt, min(rowid)"""
    rows = study.db.execute(sql, [opinions.has_simulated(study)])
    carried = [(*it, False, each.study) for each in earlier_work.carryovers(study, True) for it in each.attempts]
    return [
        Attempt(goal_for(Fraction(error), find, Fraction(recall)), *rest)
        for error, find, recall, *rest in (*carried, *rows)
    ]


def confidence_after(attempts: int) -> float:
    """Each attempt could fail, and any of them could be the one that is kept."""
    return round(max(0, 1 - FAILURE_CHANCE * attempts), 2)


def withdrawals(study: Study) -> list[str]:
    """Why each withdrawn sample certifies nothing."""
    return study.column("SELECT withdrawn FROM freezes WHERE withdrawn != '' ORDER BY rowid")


def next_attempt(study: Study) -> int:
    return 1 + study.value("SELECT max(attempt) FROM (SELECT attempt FROM freezes UNION SELECT attempt FROM labelling)")


def earliest_cut(study: Study) -> int | None:
    return study.value(f"SELECT min(place) FROM cuts WHERE freeze = (SELECT uid {_PRESENT})")


def keep_cut(study: Study, place: int) -> None:
    study.insert("cuts", [{"freeze": freeze_uid(study), "place": place}], "DO NOTHING")


def count(study: Study) -> int:
    return study.value("SELECT (SELECT count(*) FROM batches) + (SELECT count(*) FROM freezes)")


def pilot_count(study: Study) -> int:
    """How many of the batches are the pilot's."""
    return study.value("SELECT count(*) FROM batches WHERE kind = ?", FOR_THE_PILOT)


def work_after(study: Study) -> Work:
    """How many answers the latest step expects to be needed after its own units."""
    for source in (_PRESENT, "FROM batches ORDER BY rowid DESC LIMIT 1"):
        row = study.db.execute(f"SELECT expected_work, work_range {source}").fetchone()
        if row:
            return Work.of_row(row)
    return Work()


def add(study: Study, step: Batch | Freeze) -> None:
    row = {each.name: getattr(step, each.name) for each in fields(step) if each.name != "work"}
    row |= {"uid": new_uid(), "expected_work": step.work.expected, "work_range": step.work[1:]}
    row |= {"suggestions": step.suggestions.packed(), "label_ids": step.suggestions.label_ids}
    if isinstance(step, Freeze):
        row["units"] = len(step.suggestions.units)
        study.insert("freezes", [row | {"error": str(step.error), "recall": str(step.recall)}])
    else:
        row["prices"] = {str(error): list(work) for error, work in step.prices.items()}
        study.insert("batches", [row | {"created_at": max(study.stamp(each, "created_at") for each in _TIMED)}])
