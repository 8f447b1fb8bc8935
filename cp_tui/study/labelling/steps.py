"""What the planner decided: batches to learn from, and then the freeze. Neither ever changes."""

import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from cp_tui.study.storage.file import Study, new_uid, now

FAILURE_CHANCE = 0.05
NO_SAMPLE = -1  # as the number of errors allowed
MOST_ROWS = 9
SURE = 255


@dataclass(frozen=True)
class Suggestions:
    """Units in some order, each with the machine's label and its rivals, as little-endian numbers."""

    unit_numbers: bytes
    guesses: bytes
    chances: bytes

    @cached_property
    def units(self) -> Sequence[int]:
        return struct.unpack(f"<{len(self.unit_numbers) // 4}I", self.unit_numbers)

    def rows(self, place: int) -> Iterator[tuple[int, int]]:
        """Each label's number, and its chance out of SURE."""
        width = len(self.chances) // len(self.units)
        guesses = struct.unpack_from(f"<{width}H", self.guesses, 2 * width * place)
        return zip(guesses, self.chances[width * place : width * (place + 1)], strict=True)

    def label(self, place: int) -> int:
        return next(self.rows(place))[0]

    def packed(self) -> bytes:
        return zlib.compress(struct.pack("<I", len(self.units)) + self.unit_numbers + self.guesses + self.chances, 3)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Suggestions":
        content = zlib.decompress(packed)
        guesses = 4 + 4 * struct.unpack_from("<I", content)[0]
        chances = guesses + (len(content) - guesses) // 3 * 2
        return cls(content[4:guesses], content[guesses:chances], content[chances:])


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

    @property
    def most_wrong(self) -> int:
        return int(self.error * len(self.suggestions.units))


def batches(study: Study) -> list[Batch]:
    rows = study.db.execute("SELECT suggestions, expected_work FROM batches ORDER BY rowid")
    return [Batch(Suggestions.unpacked(packed), work) for packed, work in rows]


def freeze(study: Study) -> Freeze | None:
    """The study's own. One that came later, with another copy's work, is never a second try."""
    if not (row := study.db.execute("SELECT * FROM freezes ORDER BY rowid LIMIT 1").fetchone()):
        return None
    suggestions, sample = Suggestions.unpacked(row["suggestions"]), json.loads(row["sample"])
    return Freeze(suggestions, Fraction(row["error"]), row["pool"], sample, row["allowed"], row["expected_work"])


def is_frozen(study: Study) -> bool:
    return bool(study.value("SELECT count(*) FROM freezes"))


def count(study: Study) -> int:
    return study.value("SELECT (SELECT count(*) FROM batches) + (SELECT count(*) FROM freezes)")


def expected_work(study: Study) -> int:
    """Beyond the units of the latest step."""
    return study.value(
        """SELECT coalesce((SELECT expected_work FROM freezes ORDER BY rowid LIMIT 1),
                           (SELECT expected_work FROM batches ORDER BY rowid DESC LIMIT 1), 0)"""
    )


def add(study: Study, step: Batch | Freeze) -> None:
    row = vars(step) | {"uid": new_uid(), "created_at": now(), "suggestions": step.suggestions.packed()}
    if isinstance(step, Freeze):
        study.insert("freezes", [row | {"error": str(step.error)}])
    else:
        study.insert("batches", [row])
