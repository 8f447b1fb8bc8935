"""The figures that describe a model's sets. docs/statistics.md defines each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cp_tui.conformal.intervals import mean_interval, share_interval


@dataclass(frozen=True)
class Outcomes:
    """One value for each test item. An item with several answers has weighted means."""

    sentences: np.ndarray
    correct: np.ndarray
    reachable: np.ndarray
    best_p: np.ndarray
    true_p: np.ndarray
    false_p: np.ndarray  # NaN where not every label's score is at hand


@dataclass(frozen=True)
class Sets:
    """The test items' sets at one level. "Everything" has infinite size, and an unknown size is NaN."""

    covered: np.ndarray
    sizes: np.ndarray


def mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) and np.isfinite(values).all() else None


def model_criteria(outcomes: Outcomes) -> dict[str, Any]:
    return {
        "n": len(outcomes.correct),
        "accuracy": mean(outcomes.correct),
        "accuracy_interval": share_interval(outcomes.correct, outcomes.sentences),
        "ceiling": mean(outcomes.reachable),
        "credibility": mean(outcomes.best_p),
        "op": mean(outcomes.true_p),
        "of": mean(outcomes.false_p),
    }


def set_criteria(outcomes: Outcomes, sets: Sets) -> dict[str, Any]:
    sizes = sets.sizes
    finite, known = mean(sizes) is not None, len(sizes) and not np.isnan(sizes).any()
    return {
        "coverage": mean(sets.covered),
        "coverage_interval": share_interval(sets.covered, outcomes.sentences),
        "mean_size": mean(sizes),
        "mean_size_interval": mean_interval(sizes, outcomes.sentences) if finite else None,
        "median_size": float(np.median(sizes)) if finite else None,
        "everything": mean(np.isinf(sizes)),
        "empty": mean(sizes == 0) if known else None,
        "pis": mean(sizes >= 2) if known else None,
        "acds": mean(sets.covered[sizes == 1]),
    }


def paired_difference(first: np.ndarray, second: np.ndarray, sentences: np.ndarray) -> dict[str, Any] | None:
    """The mean of first minus second on the same items, or None if either has no finite value."""
    if mean(first) is None or mean(second) is None:
        return None
    return {"difference": mean(first - second), "interval": mean_interval(first - second, sentences)}
