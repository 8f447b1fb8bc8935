"""What a study's models predicted for its items."""

import json
import math
import sqlite3
import struct
import sys
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from cp_tui.errors import CpTuiError
from cp_tui.study.answering.finding import Chances, Entry
from cp_tui.study.rounds import models
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

STORED_LABELS = 500
PROFILE_POINTS = 64
_ADD_PROFILE = "(item, model) DO UPDATE SET profile = excluded.profile WHERE profile IS NULL"


@dataclass
class Prediction:
    """A model's best labels for one item, with exact figures for whatever else has been needed."""

    item: str
    model: str
    label_count: int
    packed_labels: bytes
    scores: Sequence[float]
    attention: list[float] | None = None
    profile: Sequence[float] = ()  # the scores at `profile_ranks`, from which intervals estimate large sizes
    tail_scores: dict[str, float] = field(default_factory=dict)
    tail_sizes: dict[float, int] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        try:
            return zlib.decompress(self.packed_labels).decode().split("\n")
        except zlib.error as error:
            raise CpTuiError(
                "The study's predictions are damaged.", "`cp-tui restore` brings back a backup."
            ) from error

    def known_scores(self) -> dict[str, float]:
        return dict(zip(self.labels, self.scores, strict=True)) | self.tail_scores

    @property
    def complete(self) -> bool:
        return len(self.scores) == self.label_count

    def scores_and_ranks(self, wanted: Collection[str]) -> tuple[dict[str, float], dict[str, float]]:
        """Returns those of the wanted labels that are known, and of the best labels down to an unwanted one.

        Both begin with the best. A rank is NaN if it has not been computed.
        """
        labels = self.labels
        best = range(min(len(wanted) + 1, len(labels)))
        kept = sorted({*best, *(labels.index(label) for label in wanted if label in labels)})
        scores = {labels[position]: self.scores[position] for position in kept}
        ranks: dict[str, float] = {labels[position]: position + 1 for position in kept}
        return scores | self.tail_scores, ranks | {label: self.size(score) for label, score in self.tail_scores.items()}

    @property
    def profile_ranks(self) -> list[int]:
        first, steps = len(self.scores), PROFILE_POINTS - 1
        return [round(first * (self.label_count / first) ** (step / steps)) for step in range(PROFILE_POINTS)]

    def lacks_scores(self, labels: set[str]) -> bool:
        return not self.complete and bool(labels.difference(self.tail_scores, self.labels))

    def lacks_any(self, labels: set[str]) -> bool:
        """Whether the model must run again, for the profile or for the score or rank of one of these labels."""
        if self.complete:
            return False
        unranked = any(math.isnan(self.size(score)) for score in self.tail_scores.values())
        return unranked or not self.profile or self.lacks_scores(labels)

    def size(self, threshold: float) -> float:
        """The exact set size: infinite for "everything", and NaN if it has not been computed."""
        if threshold == math.inf:
            return math.inf
        if self.complete or threshold < self.scores[-1]:
            return bisect_right(self.scores, threshold)
        return self.tail_sizes.get(threshold, math.nan)


def pack_labels(labels: Iterable[str]) -> bytes:
    return zlib.compress("\n".join(labels).encode())


def _packed(scores: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(scores)}f", *scores)


def _unpacked(packed: bytes) -> Sequence[float]:
    scores = array("f", packed)
    if sys.byteorder == "big":
        scores.byteswap()
    return scores


def _from_row(row: sqlite3.Row) -> Prediction:
    scores, profile = _unpacked(row["scores"]), _unpacked(row["profile"] or b"")
    attention = json.loads(row["attention"]) if row["attention"] else None
    return Prediction(row["item"], row["model"], row["label_count"], row["labels"], scores, attention, profile)


def of_item(study: Study, uid: str) -> dict[tuple[str, str], Prediction]:
    return _load(study, "item", uid)


def of_model(study: Study, uid: str) -> dict[tuple[str, str], Prediction]:
    return _load(study, "model", uid)


def chances(study: Study, task: Task, entries: Iterable[Entry]) -> Chances:
    """For each label of these answers, the highest probability that a model on screen gives it."""
    shown, found = {each.uid for each in models.current(study, task).values() if each.on_screen}, {}
    for entry in entries:
        scores = [each.known_scores() for each in of_item(study, entry.subject).values() if each.model in shown]
        labels = entry.answer.labels if entry.answer and scores else ()
        found[entry.subject] = {label: math.exp(-min(each.get(label, math.inf) for each in scores)) for label in labels}
    return found


def items_predicted(study: Study, model: str) -> set[str]:
    return set(study.column("SELECT item FROM predictions WHERE model = ?", model))


def _load(study: Study, column: str, uid: str) -> dict[tuple[str, str], Prediction]:
    """Returns predictions keyed by the uids of their item and model."""

    def rows(table: str) -> sqlite3.Cursor:
        return study.db.execute(f"SELECT * FROM {table} WHERE {column} = ?", [uid])

    with study.reading():
        found = {(row["item"], row["model"]): _from_row(row) for row in rows("predictions")}
        for item, model, label, score in rows("tail_scores"):
            found[item, model].tail_scores[label] = math.inf if score is None else score
        for item, model, threshold, size in rows("tail_sizes"):
            found[item, model].tail_sizes[threshold] = size
    return found


def store(study: Study, predictions: Iterable[Prediction]) -> None:
    """Add whatever the study lacks of these predictions."""
    with study.writing():
        for each in predictions:
            key = {"item": each.item, "model": each.model}
            row = {
                "label_count": each.label_count,
                "attention": each.attention,
                "labels": each.packed_labels,
                "scores": _packed(each.scores),
                "profile": _packed(each.profile) or None,
            }
            study.insert("predictions", [key | row], _ADD_PROFILE)
            for label, score in each.tail_scores.items():
                stored = None if math.isinf(score) else score
                study.insert("tail_scores", [key | {"label": label, "score": stored}], "DO NOTHING")
            for threshold, size in each.tail_sizes.items():
                study.insert("tail_sizes", [key | {"threshold": threshold, "size": size}], "DO NOTHING")
