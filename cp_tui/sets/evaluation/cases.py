"""Cases are the evaluator's input, whether they come from a corpus or a study."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

SHARE_DECIMALS = 12
POOLED = ""  # Every case is in this group when groups are not calibrated separately.


class Ranking(Protocol):
    """A model's candidates for one case."""

    @property
    def scores(self) -> np.ndarray:
        """The candidates' scores are in ascending order."""

    @property
    def complete(self) -> bool:
        """Whether `scores` holds every candidate's."""

    def best(self, count: int) -> list[str]: ...

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        """Return the set's size at each threshold, which is infinite for "everything" and NaN where unknown."""

    def estimated_sizes(self, thresholds: np.ndarray) -> np.ndarray:
        """Estimate the set's size at any finite thresholds, closely enough for a confidence interval."""


class Marks(NamedTuple):
    """The labels that people judged. `accepted` and `rejected` are shares of an item's annotators."""

    scores: np.ndarray
    accepted: np.ndarray
    rejected: np.ndarray
    offered_accepted: np.ndarray  # This and the next count verdicts on candidates, not on typed answers.
    offered_judged: np.ndarray
    best_accepted: float
    best_rejected: float


@dataclass(kw_only=True, slots=True)
class Case:
    """A case is one blank, word or text to be answered, as one model sees it under one guarantee."""

    sentence: int  # Cases with the same number are resampled together.
    scores: np.ndarray  # Each demand has one score.
    ranks: np.ndarray  # These are the demands' scores when each label's score is its rank.
    weights: np.ndarray  # The demands' weights sum to one.
    correct: float  # This is the credit, from 0 to 1, that the model's best label earns.
    best_score: float  # The best label's -log p tells easy cases from hard ones.
    rankings: Mapping[str, Ranking]  # The candidates are keyed by the group whose calibration tests them.
    group: str = POOLED  # This group's calibration tests the demands.
    one_true_label: bool = True
    excluding: bool = False
    unassumed_scores: np.ndarray | None = None  # These scores leave out an original word that nobody accepted.
    marks: Marks | None = None
    traits: Mapping[str, str] = field(default_factory=dict)  # Coverage is reported by each trait, such as genre.
    text: str = ""  # Only a case with a text can be shown as an example.
    answers: Sequence[str] = ()


def share(weights: Iterable[float], met: Iterable[bool]) -> float:
    """The weight of the demands that are met, rounded so that all of them make exactly one."""
    return min(1.0, round(math.fsum(compress(weights, met)), SHARE_DECIMALS))
