"""What every model implements, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from cp_tui.predictors.core.batching import Batcher
from cp_tui.tasks import Task
from cp_tui.text.query import Query

QUERIES_AT_ONCE = 128


class LabelSpace(Protocol):
    def __getitem__(self, position: int, /) -> str: ...

    def position(self, label: str, /) -> int | None: ...


class OutputLabels(list[str]):
    """The labels that a model can produce, in the order of its outputs."""

    def __init__(self, labels: Iterable[str]) -> None:
        super().__init__(labels)
        self._positions = {label: position for position, label in enumerate(self)}

    def position(self, label: str) -> int | None:
        return self._positions.get(label)

    def table(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        """Turns each mapping of labels to weights into a row of a table, leaving out unknown labels."""
        table = np.zeros((len(rows), len(self)), dtype=np.float32)
        for number, weights in enumerate(rows):
            for label in weights.keys() & self._positions.keys():
                table[number, self._positions[label]] = weights[label]
        return table


@dataclass(frozen=True)
class Distribution:
    """The score, -log p, of every label that a model can give one blank."""

    labels: LabelSpace
    scores: np.ndarray

    @property
    def best_score(self) -> float:
        return float(self.scores.min())

    def score(self, label: str) -> float:
        position = self.labels.position(label)
        return np.inf if position is None else float(self.scores[position])

    def size(self, threshold: float) -> int:
        return int(np.count_nonzero(self.scores <= np.float64(threshold)))  # A plain float would be rounded.

    def rank(self, label: str) -> float:
        """Returns the length of the shortest list of best labels that holds `label`, counting all that tie with it."""
        score = self.score(label)
        return self.size(score) if np.isfinite(score) else np.inf

    def best(self, count: int) -> tuple[list[str], np.ndarray]:
        """The `count` best labels and their scores, best first. Ties keep the model's order, whatever the count."""
        chosen = np.arange(len(self.scores))
        if count < len(chosen):
            chosen = np.flatnonzero(self.scores <= np.partition(self.scores, count)[count])
        chosen = chosen[np.argsort(self.scores[chosen], kind="stable")[:count]]
        return [self.labels[position] for position in chosen.tolist()], self.scores[chosen]


class TokenOutputs(NamedTuple):
    """A model's log-probabilities and vectors, each with one row for every asked token."""

    log_probabilities: np.ndarray
    vectors: np.ndarray  # Over the text their mean is 0 and their mean squared length 1. They may have no columns.


CorpusReader = Callable[[Sequence[Query]], TokenOutputs]
CorpusInParts = Callable[[str], Iterable[Sequence[Query]]]  # It shows a progress bar if given a description.


class Predictor(ABC):
    """Each kind of model has a subclass, whose constructor takes a `Model` and the device to run on."""

    words = OutputLabels([])  # A kind that predicts words lists them here.

    @property
    def queries_at_once(self) -> int:
        """The number of queries that a caller should pass to `predict` at a time."""
        return QUERIES_AT_ONCE

    @abstractmethod
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        """Returns each query's float32 log-probabilities, with `query.rows` rows and a column for each label."""

    def predict_in_parts(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        """What `predict` returns, from as many queries at a time as the GPU has memory for."""
        return self._batcher.in_order(queries, partial(self.predict, head))

    @cached_property
    def _batcher(self) -> Batcher:
        return Batcher()

    def own_distributions(self, queries: Sequence[Query]) -> list[Distribution] | None:
        """A kind whose labels differ from query to query gives them here."""
        return None

    def attention(self, head: str, queries: Sequence[Query]) -> list[np.ndarray] | None:
        """Returns for each query its first asked token's attention to each token, or None if the model has none."""
        return None

    def save_alignment(self, text: CorpusInParts, folder: Path) -> None:
        raise NotImplementedError("Only for a kind that aligns.")

    def reader(self, head: str, text: CorpusInParts, dimensions: int) -> CorpusReader:
        """Returns a function that reads any part of `text`. A model may go through the whole text first."""

        def read(queries: Sequence[Query]) -> TokenOutputs:
            log_probabilities = np.concatenate(self.predict_in_parts(head, queries))
            return TokenOutputs(log_probabilities, log_probabilities[:, :0])

        return read

    def labels(self, task: Task) -> OutputLabels:
        return OutputLabels(task.labels.ids) if task.labels.closed else self.words
