"""Dividing items into groups that are calibrated apart, so that a claim holds within each. This needs no NumPy."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from statistics import quantiles
from typing import NamedTuple

DIFFICULTY, PLACE = "difficulty", "place"
FIFTHS = ("1 (easiest)", "2", "3", "4", "5 (hardest)")
_EACH = {
    DIFFICULTY: "each of five grades of difficulty, which go by the probability of the model's best answer",
    PLACE: "each kind of place in a sentence",
    "class": "each word class",
}


def edges_of_fifths(best_scores: Iterable[float]) -> list[float]:
    """An item's best score is -log p of the model's likeliest answer, so the higher it is the harder the item."""
    return quantiles(best_scores, n=len(FIFTHS), method="inclusive")


def fifth(edges: Sequence[float], best_score: float) -> int:
    return bisect_left(edges, best_score)


def claim_within(by: str) -> str:
    """The sentence that follows a claim whose calibration is grouped in this way."""
    return f"That holds separately for {_EACH.get(by, f'each {by}')}." if by else ""


class Grouping(NamedTuple):
    """A group depends only on what is known before the answer, and edges never come from calibration items."""

    by: str = ""
    edges: Sequence[float] = ()

    def of(self, place: str, best_score: float) -> str:
        return FIFTHS[fifth(self.edges, best_score)] if self.by == DIFFICULTY else place if self.by else ""

    @property
    def alike(self) -> str:
        """Describes the items of one group."""
        return "of this difficulty" if self.by == DIFFICULTY else "in this place"


UNGROUPED = Grouping()


class Held(NamedTuple):
    """How often a calibration's own items met its claim, for each fifth of them from the easiest."""

    edges: Sequence[float]
    shares: Sequence[float]

    def as_hard_as(self, best_score: float) -> float:
        return self.shares[fifth(self.edges, best_score)]
