"""Comparing two arms that were assigned at random within each person."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

PERMUTATIONS = 4_999
_AT_ONCE = 2_000_000  # This is the most values that are shuffled in one table.


class Contrast(NamedTuple):
    difference: float
    interval: tuple[float, float] | None  # This is a 95% interval.
    p_value: float


def contrast(people: Sequence[tuple[np.ndarray, np.ndarray]], permutations: int = PERMUTATIONS) -> Contrast | None:
    """Estimate the first arm minus the second within each person, so that differences between people cancel out."""
    pairs = [(first, second) for first, second in people if len(first) and len(second)]
    if not pairs:
        return None
    weights = np.array([len(first) * len(second) / (len(first) + len(second)) for first, second in pairs])
    difference = float(np.average([first.mean() - second.mean() for first, second in pairs], weights=weights))
    generator, permuted = np.random.default_rng(0), np.zeros(permutations)
    for first, second in pairs:
        both = np.concatenate([first, second])
        for part in np.array_split(permuted, 1 + permutations * len(both) // _AT_ONCE):
            shuffled = generator.permuted(np.tile(both - both.mean(), (len(part), 1)), axis=1)
            part += shuffled[:, : len(first)].sum(axis=1) / weights.sum()
    as_far = int(np.sum(np.abs(permuted) >= abs(difference) - 1e-12))
    # This is Neyman's variance. An arm with a single value borrows the variance of the person's two arms together.
    variances = [sum(_variance(arm, pair) / len(arm) for arm in pair) for pair in pairs]
    margin = float(ndtri(0.975)) * math.sqrt(np.dot((weights / weights.sum()) ** 2, variances))
    interval = (difference - margin, difference + margin) if margin else None
    return Contrast(difference, interval, (1 + as_far) / (1 + permutations))


def _variance(arm: np.ndarray, pair: tuple[np.ndarray, np.ndarray]) -> float:
    return float((arm if len(arm) > 1 else np.concatenate(pair)).var(ddof=1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's method, so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return stepped[np.argsort(order)].tolist()


def needed_for_each_arm(accuracy: float, difference: float, level: float, power: float) -> int:
    """Count the judgments that each arm needs for a two-sided test of two shares that lie around `accuracy`."""
    middle = min(max(accuracy, difference), 1 - difference)
    return math.ceil(2 * middle * (1 - middle) * (float(ndtri(1 - level / 2) + ndtri(power)) / difference) ** 2)
