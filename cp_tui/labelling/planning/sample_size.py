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
    work: int  # the answers that it is expected to take, the sample's among them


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


def outcomes(risks: np.ndarray, costs: np.ndarray, samples: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The work that each plan would take with equally likely samples, from the unluckiest to the luckiest."""
    cost_from, sampled = np.append(np.cumsum(costs[::-1], dtype=np.float64)[::-1], 0), samples[:, None] / len(risks)
    cuts = np.searchsorted(np.cumsum(risks, dtype=np.float64), gammaincinv(allowed[:, None] + 1, _QUANTILES) / sampled)
    return sampled * cost_from[0] + (1 - sampled) * cost_from[cuts]


def plan(risks: np.ndarray, most_wrong: int, costs: np.ndarray | None = None) -> SamplePlan:
    """The least expected work, for units in the frozen order with these chances of being wrong.

    `costs` has the answers that each unit would take, if that is not one. A larger sample puts the cut later. The
    risks only steer this choice, and the bound holds whatever they are.
    """
    pool, costs = len(risks), np.ones(len(risks)) if costs is None else costs
    unsampled = SamplePlan(0, NO_SAMPLE, round(costs[most_wrong:].sum()))  # That many units cannot hold more errors.
    if not unsampled.work:
        return unsampled
    allowed = np.unique(np.geomspace(1, min(most_wrong, _MOST_ALLOWED) + 1, _SIZES_TRIED).round().astype(int)) - 1
    samples = _smallest_samples(pool, most_wrong, allowed)
    work = outcomes(risks, costs, samples, allowed).mean(axis=1)
    if work.min() >= unsampled.work:
        return unsampled
    sample = int(samples[work.argmin()])
    return SamplePlan(sample, allowed_errors(pool, most_wrong, sample), round(work.min()))
