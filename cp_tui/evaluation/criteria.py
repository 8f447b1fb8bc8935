"""The figures that sum up an evaluation. docs/statistics.md defines each."""

import math

import numpy as np

from cp_tui.conformal.intervals import mean_interval, share_interval
from cp_tui.evaluation.evaluator import Sets
from cp_tui.evaluation.results.comparison import Gap
from cp_tui.evaluation.results.figures import SetFigures


def mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) and np.isfinite(values).all() else None


def set_figures(sets: Sets, sentences: np.ndarray, threshold: float) -> SetFigures:
    sizes = sets.sizes
    all_finite = mean(sizes) is not None
    all_known = not np.isnan(sizes).any()
    return SetFigures(
        coverage=mean(sets.covered),
        coverage_interval=share_interval(sets.covered, sentences),
        mean_size=mean(sizes),
        mean_size_interval=mean_interval(sizes, sentences) if all_finite else None,
        median_size=float(np.median(sizes)) if all_finite else None,
        everything=mean(np.isinf(sizes)),
        empty=mean(sizes == 0) if all_known else None,
        pis=mean(sizes >= 2) if all_known else None,
        acds=mean(sets.covered[sizes == 1]),
        threshold=threshold if math.isfinite(threshold) else None,
    )


def paired_difference(first: np.ndarray, second: np.ndarray, sentences: np.ndarray) -> Gap | None:
    """The mean of first minus second on the same items, or None if either has no finite value."""
    if mean(first) is None or mean(second) is None:
        return None
    return Gap(float(np.mean(first - second)), mean_interval(first - second, sentences))
