"""The figures that sum up an evaluation. docs/reference/statistics.md defines each."""

import math
from fractions import Fraction

import numpy as np

from cp_tui.conformal.intervals import mean_interval, percentiles, share_interval
from cp_tui.figures import Bounds, SetFigures, TopK
from cp_tui.sets.evaluation.evaluator import AtLevel, Evaluation, Outcomes, Sets
from cp_tui.sets.evaluation.results import Gap


def mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) and np.isfinite(values).all() else None


def size_interval(level: AtLevel) -> tuple[float, float] | None:
    return None if mean(level.sets.sizes) is None else percentiles(level.resampled_sizes)


def set_figures(evaluation: Evaluation, confidence: Fraction) -> SetFigures:
    level, outcomes = evaluation.levels[confidence], evaluation.outcomes
    sets, sizes = level.sets, level.sets.sizes
    all_known = not np.isnan(sizes).any()
    easy, hard = _easy_and_hard(sets.covered, outcomes)
    return SetFigures(
        coverage=mean(sets.covered),
        coverage_interval=share_interval(sets.covered, outcomes.sentences),
        mean_size=mean(sizes),
        mean_size_interval=size_interval(level),
        median_size=None if mean(sizes) is None else float(np.median(sizes)),
        everything=mean(np.isinf(sizes)),
        empty=mean(sizes == 0) if all_known else None,
        pis=mean(sizes >= 2) if all_known else None,
        acds=mean(sets.covered[sizes == 1]),
        threshold=level.threshold if math.isfinite(level.threshold) else None,
        easy_coverage=easy,
        hard_coverage=hard,
        covered_by_original=mean(sets.covered_by_original),
        accepted_bounds=_bounds(sets.members_accepted, sets.members_rejected, sizes),
        top_k=_top_k(level, outcomes),
    )


def _easy_and_hard(covered: np.ndarray, outcomes: Outcomes) -> tuple[float | None, float | None]:
    """Coverage in the fifths of the items where the model is surest and least sure."""
    ordered, fifth = covered[np.argsort(outcomes.best_score, kind="stable")], len(covered) // 5
    return mean(ordered[:fifth]), mean(ordered[len(ordered) - fifth :])


def _top_k(level: AtLevel, outcomes: Outcomes) -> TopK | None:
    covered = level.sets.covered_by_list
    coverage = mean(covered)
    if coverage is None:
        return None
    length = int(level.list_length) if math.isfinite(level.list_length) else None
    return TopK(length, coverage, share_interval(covered, outcomes.sentences), *_easy_and_hard(covered, outcomes))


def _bounds(accepted: np.ndarray, rejected: np.ndarray, counts: np.ndarray) -> Bounds | None:
    """Bound the share of accepted labels, by taking those that nobody judged as all wrong and then as all right."""
    total = counts.sum()
    if not 0 < total < math.inf or np.isnan(accepted).any():
        return None
    low, high = round(float(accepted.sum() / total), 12), round(float(1 - rejected.sum() / total), 12)
    return Bounds(low, high, judged=round(1 - (high - low), 12))


def accuracy_bounds(outcomes: Outcomes) -> Bounds | None:
    return _bounds(outcomes.best_accepted, outcomes.best_rejected, np.ones(len(outcomes.sentences)))


def accepted_share(sets: Sets) -> float | None:
    judged = sets.offered_judged.sum()
    return float(sets.offered_accepted.sum() / judged) if judged > 0 else None


def paired_difference(first: np.ndarray, second: np.ndarray, sentences: np.ndarray) -> Gap | None:
    """The mean of first minus second on the same items, or None if either has no finite value."""
    if mean(first) is None or mean(second) is None:
        return None
    return Gap(float(np.mean(first - second)), mean_interval(first - second, sentences))


def size_difference(first: AtLevel, second: AtLevel) -> Gap | None:
    one, other = mean(first.sets.sizes), mean(second.sets.sizes)
    if one is None or other is None:
        return None
    return Gap(one - other, percentiles(first.resampled_sizes - second.resampled_sizes))
