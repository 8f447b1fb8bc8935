"""The machine's answers for some units, in some order, each with its rivals."""

import json
import sqlite3
import struct
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cp_tui.annotation.answers import SKIPPED, Answer, OneLabel
from cp_tui.study.labelling.corpus import Labelling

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

    def of_units(self, units: Sequence[int]) -> "Suggestions":
        """The same answers in the same order, for other units."""
        return replace(self, unit_numbers=struct.pack(f"<{len(units)}I", *units))

    def candidates(self, place: int) -> list[tuple[str, int]]:
        """The labels for the unit at that place, the machine's first, each with its chance out of SURE."""
        width = len(self.chances) // len(self.units)
        guesses = struct.unpack_from(f"<{width}H", self.guesses, 2 * width * place)
        return [(self.label_ids[guess], self.chances[width * place + rank]) for rank, guess in enumerate(guesses)]

    def ranked(self, place: int) -> dict[str, float]:
        """Labels that have been merged pool their chances."""
        chances: Counter[str] = Counter()
        for label, chance in self.candidates(place):
            chances[label] += chance
        return {label: round(min(1, chance / SURE), 3) for label, chance in chances.items()}

    def label(self, place: int) -> str:
        width = len(self.chances) // len(self.units)
        return self.label_ids[struct.unpack_from("<H", self.guesses, 2 * width * place)[0]]

    def chance(self, place: int) -> int:
        """That of the machine's label."""
        if self._has_merges:
            return round(SURE * self.ranked(place)[self.label(place)])
        return self.chances[len(self.chances) // len(self.units) * place]

    @cached_property
    def _has_merges(self) -> bool:
        return len(set(self.label_ids)) < len(self.label_ids)

    def answer(self, place: int) -> Answer:
        return OneLabel(self.label(place))

    def labels_without(self, units: Container[int]) -> Iterator[str]:
        """The machine's label for each unit but these."""
        firsts = struct.iter_unpack(f"<H{2 * (len(self.chances) // len(self.units) - 1)}x", self.guesses)
        return (self.label_ids[it] for unit, (it,) in zip(self.units, firsts, strict=True) if unit not in units)

    def packed(self) -> bytes:
        return zlib.compress(struct.pack("<I", len(self.units)) + self.unit_numbers + self.guesses + self.chances, 3)

    @classmethod
    def of_row(cls, row: sqlite3.Row, labelling: Labelling) -> "Suggestions | SpanSuggestions":
        if labelling.kind.answer_type is not OneLabel:
            units, rows = json.loads(zlib.decompress(row["suggestions"]))
            return SpanSuggestions(units, rows, labelling.kind.answer)
        content, label_ids = zlib.decompress(row["suggestions"]), json.loads(row["label_ids"])
        guesses = 4 + 4 * struct.unpack_from("<I", content)[0]
        chances = guesses + (len(content) - guesses) // 3 * 2
        present = [labelling.task.labels.present(label) or label for label in label_ids]
        return cls(content[4:guesses], content[guesses:chances], content[chances:], present)


@dataclass(frozen=True)
class SpanSuggestions:
    """The same for answers that mark text. There is no fixed list of those, so each is held whole, by its key."""

    units: Sequence[int]
    rows: Sequence[Sequence[tuple[str, int]]]
    read: Callable[[str], Answer | None] = field(compare=False)
    label_ids: Sequence[str] = ()

    def of_units(self, units: Sequence[int]) -> "SpanSuggestions":
        return replace(self, units=units)

    def ranked(self, place: int) -> dict[str, float]:
        return {key: round(chance / SURE, 3) for key, chance in self.rows[place]}

    def chance(self, place: int) -> int:
        return self.rows[place][0][1]

    def answer(self, place: int) -> Answer:
        return self.read(self.rows[place][0][0]) or SKIPPED

    def labels_without(self, units: Container[int]) -> Iterator[str]:
        return (it for place, unit in enumerate(self.units) if unit not in units for it in self.answer(place).labels)

    def packed(self) -> bytes:
        return zlib.compress(json.dumps([self.units, self.rows]).encode(), 3)


AnySuggestions = Suggestions | SpanSuggestions
