"""The corpus itself, kept in blocks of whole sentences, or of a table's rows."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.study.answering import label_lists
from cp_tui.study.storage.file import Study, now
from cp_tui.study.storage.soundness import explained
from cp_tui.tasks import Task, task_named
from cp_tui.text import conllu, table_rows
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.table_rows import TableRow

Record = ConlluSentence | TableRow


@dataclass(frozen=True)
class Labelling:
    uid: str  # of the file's content, the task and `audit`
    task: Task
    file: str
    units: int
    audit: bool  # The file's own labels stand, unless a person changes them.
    error: Fraction
    taggers: dict[str, str]  # the models' fingerprints, by name

    @property
    def noun(self) -> str:
        return self.task.scope.noun

    @property
    def output(self) -> str:
        """A name to suggest for its export."""
        return "labelled.csv" if self.task.scope.is_whole else "tagged.conllu"

    @property
    def most_wrong(self) -> int:
        return int(self.error * self.units)


class Block(NamedTuple):
    first_unit: int
    lengths: list[int]  # of its sentences, in units
    lines: bytes

    @classmethod
    def of(cls, first_unit: int, sentences: Sequence[Record]) -> "Block":
        lines = zlib.compress("".join(sentence.text for sentence in sentences).encode())
        return cls(first_unit, [len(sentence) for sentence in sentences], lines)

    @property
    def units(self) -> slice:
        return slice(self.first_unit, self.first_unit + sum(self.lengths))

    def records(self) -> Sequence[Record]:
        text = zlib.decompress(self.lines).decode()
        return table_rows.from_stored(text) if text.startswith("{") else conllu.from_stored(text)

    def sentences(self) -> list[ConlluSentence]:
        """Of a corpus of words."""
        return conllu.from_stored(zlib.decompress(self.lines).decode())


def find(study: Study) -> Labelling | None:
    if not (row := study.db.execute("SELECT * FROM labelling").fetchone()):
        return None
    error = study.value("SELECT error FROM freezes ORDER BY rowid LIMIT 1") or row["error"]
    task, error, taggers = (
        label_lists.bound(study, task_named(row["task"])),
        Fraction(error),
        json.loads(row["taggers"]),
    )
    return Labelling(row["uid"], task, row["file"], row["units"], bool(row["audit"]), error, taggers)


def require(study: Study) -> Labelling:
    if not (labelling := find(study)):
        raise CpTuiError(f"{study.path} has no corpus to label.", "Give it one with `cp-tui label FILE`.")
    return labelling


def add(study: Study, labelling: Labelling, with_evidence: Iterable[tuple[Block, bytes]]) -> None:
    row = vars(labelling) | {"task": labelling.task.name, "error": str(labelling.error), "created_at": now()}
    with study.writing():
        study.insert("labelling", [row])
        study.insert("blocks", (block._asdict() | {"evidence": packed} for block, packed in with_evidence))


def set_error(study: Study, error: Fraction) -> None:
    with study.writing():
        study.db.execute("UPDATE labelling SET error = ?", [str(error)])


def blocks(study: Study) -> Iterator[Block]:
    rows = study.db.execute("SELECT first_unit, lengths, lines FROM blocks ORDER BY first_unit")
    return (Block(first, json.loads(lengths), lines) for first, lengths, lines in rows)


def records(study: Study) -> Iterator[Record]:
    with explained(study.path):
        for block in blocks(study):
            yield from block.records()


def sentences(study: Study) -> Iterator[ConlluSentence]:
    return (record for record in records(study) if isinstance(record, ConlluSentence))


def packed_evidence(study: Study) -> Iterator[bytes]:
    return (packed for (packed,) in study.db.execute("SELECT evidence FROM blocks ORDER BY first_unit"))


def sentence_starts(study: Study) -> list[int]:
    stored = study.db.execute("SELECT lengths FROM blocks ORDER BY first_unit")
    return list(accumulate((length for (lengths,) in stored for length in json.loads(lengths)), initial=0))


class Locator:
    """Finds a unit's sentence. It keeps the last block open, since the next unit is usually in it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._starts = [0]
        self._sentences: Sequence[Record] = []

    def __call__(self, unit: int) -> tuple[Record, int]:
        """The sentence, and the unit's place in it."""
        if not self._starts[0] <= unit < self._starts[-1]:
            sql = "SELECT first_unit, lengths, lines FROM blocks WHERE first_unit <= ? ORDER BY first_unit DESC LIMIT 1"
            with self._study.reading():
                first, lengths, lines = self._study.db.execute(sql, [unit]).fetchone()
                block = Block(first, json.loads(lengths), lines)
                self._sentences, self._starts = block.records(), list(accumulate(block.lengths, initial=first))
        number = bisect_right(self._starts, unit) - 1
        return self._sentences[number], unit - self._starts[number]
