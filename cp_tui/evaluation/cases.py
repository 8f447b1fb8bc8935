"""The evaluator's input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

POOLED = ""  # the group of every case, where groups are not calibrated apart


class Ranking(Protocol):
    """A model's candidates for one case."""

    @property
    def scores(self) -> np.ndarray:
        """In ascending order."""

    @property
    def complete(self) -> bool:
        """Whether `scores` holds every candidate's."""

    def best(self, count: int) -> list[str]: ...

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        """Infinite for "everything", and NaN where unknown."""

    def estimated_sizes(self, thresholds: np.ndarray) -> np.ndarray:
        """At any finite thresholds, closely enough for an interval."""


class Marks(NamedTuple):
    """The labels that people judged. `accepted` and `rejected` are shares of an item's annotators."""

    scores: np.ndarray
    accepted: np.ndarray
    rejected: np.ndarray
    rows_accepted: np.ndarray  # counts of verdicts on rows, which leave out typed answers
    rows_judged: np.ndarray
    best_accepted: float
    best_rejected: float


@dataclass(kw_only=True)
class Case:
    """One answer's place, as one model sees it under one guarantee."""

    sentence: int  # cases of one sentence are resampled together
    scores: np.ndarray  # one for each demand
    ranks: np.ndarray  # the same, had the labels' ranks been their scores
    weights: np.ndarray  # of the demands; they sum to one
    correct: float  # how far the best label is right
    best_score: float  # -log of the best label's probability, which tells easy cases from hard ones
    rankings: Mapping[str, Ranking]  # the candidates, by the group whose calibration tests them
    group: str = POOLED  # whose calibration tests the demands
    one_true_label: bool = True
    excluding: bool = False
    unassumed_scores: np.ndarray | None = None  # the demands' scores without an original that nobody accepted
    marks: Marks | None = None
    traits: Mapping[str, str] = field(default_factory=dict)  # such as its genre, for coverage by group
    text: str = ""  # if it may serve as an example
    answers: Sequence[str] = ()

    def share_met(self, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """For each threshold, the weight of the demands with these scores that its set meets."""
        column = scores[:, None]
        met = (column < -thresholds) | np.isneginf(column) if self.excluding else column <= thresholds
        return share(self.weights, met)


def share(weights: np.ndarray, met: np.ndarray) -> np.ndarray:
    """The weight of the demands that are met, rounded so that all of them make exactly one."""
    return np.minimum(1.0, np.round(weights @ met, 12))
