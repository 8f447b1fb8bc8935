"""What one judgment asks of a set."""

import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Demand:
    """A set meets it by holding any one of its labels. With no labels, only "everything" meets it."""

    labels: frozenset[str]
    weight: float = 1.0
    assumed: str | None = None  # one of the labels, which nobody accepted

    def score(self, scores: Mapping[str, float]) -> float:
        """Its calibration score, from labels' scores or ranks, the best first."""
        return min((scores.get(label, math.inf) for label in self.labels), default=math.inf)


class NothingElse(Demand):
    """A set meets it by holding no other label."""

    def score(self, scores: Mapping[str, float]) -> float:
        return -next((score for label, score in scores.items() if label not in self.labels), math.inf)


class AlwaysMet(Demand):
    def score(self, scores: Mapping[str, float]) -> float:
        return -math.inf
