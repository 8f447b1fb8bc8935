"""95% intervals. Resampling always keeps the values of one sentence together."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import ceil

import numpy as np
from scipy import special

Interval = tuple[float, float]
RESAMPLES = 1_000
_AT_ONCE = 50
_FEWEST_TO_RESAMPLE = 5  # Fewer sentences that happen to be alike would give a very narrow interval.


def bootstrap(rows: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray]) -> Interval | None:
    """Percentile interval of a statistic of column totals, resampling the rows."""
    if len(rows) < 2:
        return None
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(rows), size=(_AT_ONCE, len(rows))) for _ in range(RESAMPLES // _AT_ONCE))
    totals = np.concatenate([[column[drawn].sum(axis=1) for column in rows.T] for drawn in draws], axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(totals)
    return percentiles(values[np.isfinite(values)])


def percentiles(resampled: np.ndarray) -> Interval | None:
    """Return the range of the middle 95% of the values, or None if there are none or any is NaN."""
    if not len(resampled) or np.isnan(resampled).any():
        return None
    return float(np.quantile(resampled, 0.025)), float(np.quantile(resampled, 0.975))


def resampling_weights(sentences: int, part: str) -> Iterator[np.ndarray]:
    """Rubin's Bayesian bootstrap, as [resample, sentence] tables of a few resamples each.

    A sentence's weights depend only on its number and `part`, so models with unequal numbers of sentences stay paired.
    """
    for chunk in range(RESAMPLES // _AT_ONCE):
        generator = np.random.default_rng([chunk, *part.encode()])
        yield np.ascontiguousarray(generator.standard_exponential((sentences, _AT_ONCE)).T)


def mean_interval(values: np.ndarray, sentences: np.ndarray) -> Interval | None:
    _, sentence = np.unique(sentences, return_inverse=True)
    rows = np.column_stack([np.bincount(sentence, values), np.bincount(sentence)])
    return bootstrap(rows, lambda totals: totals[0] / totals[1])


def share_interval(values: np.ndarray, sentences: np.ndarray) -> Interval | None:
    """Use Clopper-Pearson when each sentence gives one value, since a bootstrap collapses at 0% and 100%."""
    count = len(np.unique(sentences))
    if count < len(values):
        if not 1 < count < _FEWEST_TO_RESAMPLE:
            return mean_interval(values, sentences)
        values = np.full(count, values.mean())  # Each sentence counts as one value.
    hits, misses = values.sum(), (1 - values).sum()
    low = special.betaincinv(hits, misses + 1, 0.025) if hits > 1e-9 else 0.0
    high = special.betaincinv(hits + 1, misses, 0.975) if misses > 1e-9 else 1.0
    return float(low), float(high)


def expected_coverage(sizes: Sequence[tuple[int, int]], level: Fraction) -> Interval | None:
    """Where measured coverage falls in 95% of repeats of calibration and test: a beta-binomial law for each group.

    `sizes` counts each group's calibration and test items. Groups that are calibrated apart vary independently.
    """
    if all(ceil((calibrated + 1) * level) > calibrated for calibrated, _ in sizes):
        return None
    mass = reduce(np.convolve, (_chances_of_hits(*each, level) for each in sizes))
    low, high = np.searchsorted(np.cumsum(mass), [0.025, 0.975]) / (len(mass) - 1)
    return float(low), float(high)


def _chances_of_hits(calibration_items: int, test_items: int, level: Fraction) -> np.ndarray:
    rank, hits = ceil((calibration_items + 1) * level), np.arange(test_items + 1)
    if rank > calibration_items:  # Every set is everything.
        return (hits == test_items).astype(float)
    log_mass = special.betaln(hits + rank, test_items - hits + calibration_items + 1 - rank)
    return special.softmax(log_mass - special.betaln(hits + 1, test_items - hits + 1))


def design_effect(values: np.ndarray, clusters: np.ndarray) -> float:
    """How many values are worth one independent one, given that those of a cluster are alike."""
    deviations = values - values.mean()
    totals = np.bincount(np.unique(clusters, return_inverse=True)[1], deviations)
    if len(totals) < 2 or not deviations.any():
        return 1.0
    return max(1.0, float(totals @ totals / (deviations @ deviations)) * len(totals) / (len(totals) - 1))


def items_for_precision(level: Fraction, margin: float) -> int:
    """Count the calibration items that put true coverage, Beta(k, n + 1 - k), within `margin` 9 times in 10."""
    centre = float(level)
    estimate = ceil(1.645**2 * centre * (1 - centre) / margin**2)
    items = np.arange(1, 2 * estimate + 2 * ceil(1 / (1 - centre)) + 50)
    rank = np.ceil(np.round((items + 1) * centre, 9))
    low, high = (special.betainc(rank, items + 1 - rank, np.clip(centre + side, 0, 1)) for side in (-margin, margin))
    too_few = (rank > items) | ~(high - low >= 0.9)
    return int(items[too_few].max(initial=0)) + 1
