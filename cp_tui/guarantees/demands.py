"""What one judgment asks of a set."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Demand:
    """A set meets a demand by holding any one of its labels. With no labels, only "everything" meets it."""

    labels: frozenset[str]
    weight: float = 1.0
    assumed: str | None = None  # the label that counts although nobody accepted it, if there is one

    @property
    def unassumed(self) -> "Demand":
        return replace(self, labels=self.labels - {self.assumed}, assumed=None) if self.assumed else self

    def score(self, scores: Mapping[str, float]) -> float:
        """Returns the demand's calibration score, given the labels' scores or ranks in order from the best."""
        return min((scores.get(label, math.inf) for label in self.labels), default=math.inf)


class NothingElse(Demand):
    """A set meets this demand by holding no label but the demand's own."""

    def score(self, scores: Mapping[str, float]) -> float:
        return -next((score for label, score in scores.items() if label not in self.labels), math.inf)


class AlwaysMet(Demand):
    def score(self, scores: Mapping[str, float]) -> float:
        return -math.inf
