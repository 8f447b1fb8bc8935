"""The corpus that a study labels, kept in blocks of whole documents."""

import json
import secrets
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.formats import format_named
from cp_tui.formats.base import Display, Document, DocumentFormat
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling.answer_kind import AnswerKind, kind_for
from cp_tui.study.labelling.goal import Goal, goal_for
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study, now
from cp_tui.study.storage.soundness import explained
from cp_tui.tasks import Task, task_named
from cp_tui.text.query import Query


@dataclass(frozen=True)
class Labelling:
    uid: str  # a hash of the file's content, the task and `audit`
    task: Task
    format: DocumentFormat
    file: str
    units: int
    audit: bool  # The file's own labels stand, unless a person changes them.
    error: Fraction
    taggers: dict[str, str]  # the models' fingerprints, by name
    first_ids: Sequence[str]  # what each label number in its stored features stands for
    overlap: int = 1  # how many blind opinions settle a unit
    suggest: bool = False  # People see which label the model favours, except in the sample and the pilot.
    attempt: int = 1
    show: Sequence[str] = ()  # the columns that stand beside a text
    textless: int = 0  # the rows that are left out for having no text
    several: bool = False  # A row may have any number of labels.
    has_confidences: bool = False  # The audited file says how sure it is of each label.
    find: str = ""  # the id of a label that is sought. `recall` then takes the place of `error`.
    recall: Fraction = Fraction(95, 100)
    tune: bool = False  # Its encoder is fine-tuned as answers come.
    random_value: str = ""  # Every sample follows from it. It is empty if the user chose a seed instead.
    grown_at: str = ""  # when rows were last added

    @property
    def is_unread(self) -> bool:
        """Whether its model has still to read it. Until then it has no features, and its model no fingerprint."""
        return not any(self.taggers.values())

    @property
    def label_ids(self) -> Sequence[str]:
        """What each of the learner's label numbers stands for."""
        labels = self.task.labels
        return labels.ids if labels.added_at or labels.has_former_labels else self.first_ids

    @property
    def kind(self) -> AnswerKind:
        return kind_for(self.task, self.several)

    @property
    def noun(self) -> str:
        return self.format.unit

    @property
    def goal(self) -> Goal:
        return goal_for(self.error, self.find, self.recall)

    @property
    def goal_in_words(self) -> str:
        return self.goal.in_words(self.task.labels)

    @property
    def most_wrong(self) -> int:
        return int(self.error * self.units)


class Block(NamedTuple):
    first_unit: int
    lengths: list[int]  # of its documents, in units
    lines: bytes

    @classmethod
    def of(cls, first_unit: int, documents: Sequence[Document]) -> "Block":
        return cls(first_unit, [*map(len, documents)], zlib.compress("".join(each.text for each in documents).encode()))

    @property
    def units(self) -> slice:
        return slice(self.first_unit, self.first_unit + sum(self.lengths))

    def documents(self, stored_as: DocumentFormat) -> Sequence[Document]:
        return stored_as.from_stored(zlib.decompress(self.lines).decode())


def find(study: Study) -> Labelling | None:
    row = study.db.execute("SELECT * FROM labelling").fetchone()
    if not row:
        return None
    task = label_lists.bound(study, task_named(row["task"]))
    return Labelling(
        **{name: row[name] for name in ("uid", "file", "units", "overlap", "attempt", "textless", "find")},
        random_value=row["random_value"],
        grown_at=row["grown_at"],
        task=task,
        format=format_named(row["format"]),
        audit=bool(row["audit"]),
        suggest=bool(row["suggest"]),
        several=bool(row["several"]),
        tune=bool(row["tune"]),
        has_confidences=bool(row["has_confidences"]),
        recall=Fraction(row["recall"]),
        error=Fraction(row["error"]),
        taggers=json.loads(row["taggers"]),
        first_ids=json.loads(row["label_ids"]),
        show=tuple(json.loads(row["show"])),
    )


def require(study: Study) -> Labelling:
    labelling = find(study)
    if not labelling:
        raise CpTuiError(f"{study.path} has no corpus to label.", "Give it one with `cp-tui label FILE`.")
    return labelling


def new_random_value() -> str:
    return secrets.token_hex(16)


def started_at(study: Study) -> str | None:
    """When the labelling began. All copies of one study agree on it, and another study of the same file does not."""
    return study.value("SELECT created_at FROM labelling")


def add(study: Study, labelling: Labelling, with_features: Iterable[tuple[Block, bytes]]) -> None:
    names = {"task": labelling.task.name, "format": labelling.format.name, "error": str(labelling.error)}
    row = vars(labelling) | names | {"recall": str(labelling.recall), "created_at": now()}
    row["label_ids"] = row.pop("first_ids")
    study.insert("labelling", [row])
    study.insert("blocks", (block._asdict() | {"evidence": packed} for block, packed in with_features))


def set_features(study: Study, taggers: Mapping[str, str], packed: Iterable[tuple[Block, bytes]]) -> None:
    study.db.execute("UPDATE labelling SET taggers = ?", [to_json(taggers)])
    rows = ((content, block.first_unit) for block, content in packed)
    study.db.executemany("UPDATE blocks SET evidence = ? WHERE first_unit = ?", rows)


def set_terms(study: Study, labelling: Labelling) -> None:
    """Store the parts of a labelling that can change."""
    terms = [str(labelling.error), labelling.overlap, labelling.suggest, labelling.attempt, to_json(labelling.show)]
    study.db.execute("UPDATE labelling SET (error, overlap, suggest, attempt, show) = (?, ?, ?, ?, ?)", terms)
    others = [labelling.find, str(labelling.recall), labelling.tune]
    study.db.execute("UPDATE labelling SET (find, recall, tune) = (?, ?, ?)", others)


def repeats(study: Study) -> dict[int, int]:
    """For each row that repeats an earlier one, the first that is like it."""
    return dict(study.db.execute("SELECT unit, first FROM repeats").fetchall())


def repeats_among(documents: Iterable[Document], labelling: Labelling) -> dict[int, int]:
    """Two rows are alike if all that a person sees of them is."""
    firsts: dict[tuple, int] = {}
    seen = (
        labelling.format.shown(each, labelling.show)
        for each in documents
        if labelling.format.unit == labelling.format.document
    )
    pairs = ((unit, firsts.setdefault(each.identity, unit)) for unit, each in enumerate(seen))
    return {unit: first for unit, first in pairs if unit != first}


def set_repeats(study: Study, found: Mapping[int, int]) -> None:
    study.db.execute("DELETE FROM repeats")
    study.db.executemany("INSERT INTO repeats VALUES (?, ?)", found.items())


def blocks(study: Study, where: str = "ORDER BY first_unit", *parameters: object) -> Iterator[Block]:
    rows = study.db.execute(f"SELECT first_unit, lengths, lines FROM blocks {where}", parameters)
    return (Block(first, json.loads(lengths), lines) for first, lengths, lines in rows)


def documents(study: Study, labelling: Labelling) -> Iterator[Document]:
    with explained(study.path):
        for block in blocks(study):
            yield from block.documents(labelling.format)


def packed_features(study: Study) -> Iterator[bytes]:
    return (packed for (packed,) in study.db.execute("SELECT evidence FROM blocks ORDER BY first_unit"))


def document_starts(study: Study) -> list[int]:
    stored = study.db.execute("SELECT lengths FROM blocks ORDER BY first_unit")
    return list(accumulate((length for (lengths,) in stored for length in json.loads(lengths)), initial=0))


class Located(NamedTuple):
    query: Query  # what a person is asked
    in_file: str  # in an audit, the label that the file gave the unit
    display: Display


class Locator:
    """Finds a unit's document. It keeps the last block open, since the next unit is usually in it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._starts = [0]
        self._documents: Sequence[Document] = []

    def __call__(self, labelling: Labelling, unit: int) -> Located:
        if not self._starts[0] <= unit < self._starts[-1]:
            with self._study.reading():
                (block,) = blocks(self._study, "WHERE first_unit <= ? ORDER BY first_unit DESC LIMIT 1", unit)
                self._documents = block.documents(labelling.format)
                self._starts = list(accumulate(block.lengths, initial=block.first_unit))
        number, labels = bisect_right(self._starts, unit) - 1, labelling.task.labels
        document, place = self._documents[number], unit - self._starts[number]
        in_file = labels.stored(document.labels_in(labels.column)[place]) if labelling.audit else None
        return Located(document.query([place]), in_file or "", labelling.format.shown(document, labelling.show))
