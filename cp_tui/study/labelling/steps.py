"""What the planner decided: batches to learn from, and then the freeze. Neither ever changes."""

import json
import sqlite3
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study, new_uid, now

FAILURE_CHANCE = 0.05
NO_SAMPLE = -1  # as the number of errors allowed
MOST_CANDIDATES = 9
SURE = 255


@dataclass(frozen=True)
class Suggestions:
    """Units in some order, each with the machine's label and its rivals, as little-endian numbers."""

    unit_numbers: bytes
    guesses: bytes
    chances: bytes
    label_ids: Sequence[str]  # what each number among the guesses stands for

    @cached_property
    def units(self) -> Sequence[int]:
        return struct.unpack(f"<{len(self.unit_numbers) // 4}I", self.unit_numbers)

    def candidates(self, place: int) -> list[tuple[str, int]]:
        """The labels for the unit at that place, the machine's first, each with its chance out of SURE."""
        width = len(self.chances) // len(self.units)
        guesses = struct.unpack_from(f"<{width}H", self.guesses, 2 * width * place)
        return [(self.label_ids[guess], self.chances[width * place + rank]) for rank, guess in enumerate(guesses)]

    def label(self, place: int) -> str:
        width = len(self.chances) // len(self.units)
        return self.label_ids[struct.unpack_from("<H", self.guesses, 2 * width * place)[0]]

    def packed(self) -> bytes:
        return zlib.compress(struct.pack("<I", len(self.units)) + self.unit_numbers + self.guesses + self.chances, 3)

    @classmethod
    def of_row(cls, row: sqlite3.Row, labelling: Labelling) -> "Suggestions":
        content, label_ids = zlib.decompress(row["suggestions"]), json.loads(row["label_ids"] or "null")
        guesses = 4 + 4 * struct.unpack_from("<I", content)[0]
        chances = guesses + (len(content) - guesses) // 3 * 2
        return cls(content[4:guesses], content[guesses:chances], content[chances:], label_ids or labelling.label_ids)


@dataclass(frozen=True)
class Batch:
    suggestions: Suggestions
    expected_work: int  # after it


@dataclass(frozen=True)
class Freeze:
    suggestions: Suggestions  # for every unit: first the pool, from least to most doubtful, and then the rest
    error: Fraction
    pool: int  # how many units were neither judged nor asked for
    sample: list[int]  # places in the pool, in order
    allowed: int
    expected_work: int  # after the sample
    program: str  # the version of cp-tui that drew the sample

    @property
    def most_wrong(self) -> int:
        return int(self.error * len(self.suggestions.units))


def batches(study: Study, labelling: Labelling) -> list[Batch]:
    rows = study.db.execute("SELECT * FROM batches ORDER BY rowid")
    return [Batch(Suggestions.of_row(row, labelling), row["expected_work"]) for row in rows]


def freeze(study: Study, labelling: Labelling) -> Freeze | None:
    """The study's first freeze. One that came later, with another copy's work, is never a second try."""
    if not (row := study.db.execute("SELECT * FROM freezes ORDER BY rowid LIMIT 1").fetchone()):
        return None
    plain = {name: row[name] for name in ("pool", "allowed", "expected_work", "program")}
    return Freeze(Suggestions.of_row(row, labelling), Fraction(row["error"]), sample=json.loads(row["sample"]), **plain)


def is_frozen(study: Study) -> bool:
    return bool(study.value("SELECT count(*) FROM freezes"))


def count(study: Study) -> int:
    return study.value("SELECT (SELECT count(*) FROM batches) + (SELECT count(*) FROM freezes)")


def expected_work(study: Study) -> int:
    """How many answers the latest step expects to be needed after its own units."""
    return study.value(
        """SELECT coalesce((SELECT expected_work FROM freezes ORDER BY rowid LIMIT 1),
                           (SELECT expected_work FROM batches ORDER BY rowid DESC LIMIT 1), 0)"""
    )


def add(study: Study, step: Batch | Freeze) -> None:
    row = vars(step) | {"uid": new_uid(), "created_at": now()}
    row |= {"suggestions": step.suggestions.packed(), "label_ids": step.suggestions.label_ids}
    if isinstance(step, Freeze):
        study.insert("freezes", [row | {"error": str(step.error)}])
    else:
        study.insert("batches", [row])
