"""What a study's models predicted for its items."""

import json
import math
import sqlite3
import struct
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cp_tui.errors import CpTuiError
from cp_tui.study.file import Study

STORED_LABELS = 500


@dataclass
class Prediction:
    """A model's best labels for one item, with exact figures for whatever else has been needed."""

    item: str
    model: str
    label_count: int
    packed_labels: bytes
    scores: Sequence[float]
    attention: list[float] | None = None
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

    def lacks_any(self, labels: set[str]) -> bool:
        """Whether the model must run to tell the score of one of these."""
        return not self.complete and bool(labels.difference(self.tail_scores, self.labels))

    def size(self, threshold: float) -> float:
        """The exact set size: infinite for "everything", and NaN if it has not been computed."""
        if math.isinf(threshold):
            return math.inf
        if self.complete or threshold < self.scores[-1]:
            return bisect_right(self.scores, threshold)
        return self.tail_sizes.get(threshold, math.nan)


def pack_labels(labels: Iterable[str]) -> bytes:
    return zlib.compress("\n".join(labels).encode())


def _from_row(row: sqlite3.Row) -> Prediction:
    scores = array("f", struct.unpack(f"<{len(row['scores']) // 4}f", row["scores"]))
    attention = json.loads(row["attention"]) if row["attention"] else None
    return Prediction(row["item"], row["model"], row["label_count"], row["labels"], scores, attention)


def of_item(study: Study, uid: str) -> dict[tuple[str, str], Prediction]:
    return _load(study, "item", uid)


def of_model(study: Study, uid: str) -> dict[tuple[str, str], Prediction]:
    return _load(study, "model", uid)


def items_predicted(study: Study, model: str) -> set[str]:
    return {item for (item,) in study.db.execute("SELECT item FROM predictions WHERE model = ?", [model])}


def _load(study: Study, column: str, uid: str) -> dict[tuple[str, str], Prediction]:
    """By the uids of item and model."""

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
        for prediction in predictions:
            for table, row in _rows(prediction):
                study.insert(table, [{"item": prediction.item, "model": prediction.model, **row}], "DO NOTHING")


def _rows(prediction: Prediction) -> Iterator[tuple[str, dict[str, object]]]:
    yield (
        "predictions",
        {
            "label_count": prediction.label_count,
            "attention": prediction.attention,
            "labels": prediction.packed_labels,
            "scores": struct.pack(f"<{len(prediction.scores)}f", *prediction.scores),
        },
    )
    for label, score in prediction.tail_scores.items():
        yield "tail_scores", {"label": label, "score": None if math.isinf(score) else score}
    for threshold, size in prediction.tail_sizes.items():
        yield "tail_sizes", {"threshold": threshold, "size": size}
