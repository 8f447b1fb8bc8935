"""How many units to sample, and how many errors among them a bound allows."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv
from scipy.stats import hypergeom

from cp_tui.study.labelling.steps import FAILURE_CHANCE, NO_SAMPLE

_SIZES_TRIED, _MOST_ALLOWED = 40, 2_000
_QUANTILES = (np.arange(25) + 0.5) / 25


class SamplePlan(NamedTuple):
    sample: int
    allowed: int  # sampled errors that may stand before the cut
    work: int  # the judgments that it is expected to take, the sample among them


def allowed_errors(pool: int, most_wrong: int, sample: int) -> int:
    """The largest k for which one error too many would hardly leave only k in the sample."""
    counts = np.arange(min(most_wrong, sample, 2 * _MOST_ALLOWED) + 1)
    return int(np.count_nonzero(hypergeom.cdf(counts, pool, most_wrong + 1, sample) <= FAILURE_CHANCE)) - 1


def _smallest_samples(pool: int, most_wrong: int, allowed: np.ndarray) -> np.ndarray:
    too_few, enough = np.zeros_like(allowed), np.full_like(allowed, pool)
    while (enough - too_few > 1).any():
        middle = (too_few + enough + 1) // 2
        holds = hypergeom.cdf(allowed, pool, most_wrong + 1, middle) <= FAILURE_CHANCE
        too_few, enough = np.where(holds, too_few, middle), np.where(holds, middle, enough)
    return enough


def plan(risks: np.ndarray, most_wrong: int) -> SamplePlan:
    """The least expected work, for units in the frozen order with these chances of being wrong.

    A larger sample puts the cut later. The risks only steer this choice, and the bound holds whatever they are.
    """
    pool = len(risks)
    unsampled = SamplePlan(0, NO_SAMPLE, max(0, pool - most_wrong))  # That many units cannot hold more errors.
    if not unsampled.work:
        return unsampled
    allowed = np.unique(np.geomspace(1, min(most_wrong, _MOST_ALLOWED) + 1, _SIZES_TRIED).round().astype(int)) - 1
    samples = _smallest_samples(pool, most_wrong, allowed)
    errors_before_cut = gammaincinv(allowed[:, None] + 1, _QUANTILES) * pool / samples[:, None]
    cuts = np.searchsorted(np.cumsum(risks, dtype=np.float64), errors_before_cut)
    work = samples + (pool - cuts.mean(axis=1)) * (1 - samples / pool)
    if work.min() >= unsampled.work:
        return unsampled
    sample = int(samples[work.argmin()])
    return SamplePlan(sample, allowed_errors(pool, most_wrong, sample), round(work.min()))
