"""Thresholds and p-values from calibration scores."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from cp_tui.levels import GRID, items_needed, percent

# Weights are summed in whole units, so three thirds make exactly one item and ranks are exact.
_UNITS = 10**8


class Calibration:
    """Calibration scores whose weights add up to one for each item. With no weights, each score is an item."""

    def __init__(self, scores: ArrayLike, weights: ArrayLike | None = None) -> None:
        unsorted = np.asarray(scores, dtype=np.float64).ravel()
        if np.isnan(unsorted).any():
            raise ValueError("A calibration score is NaN.")
        order = np.argsort(unsorted, kind="stable")
        self.scores = unsorted[order]
        self.weights = np.ones(len(order)) if weights is None else np.asarray(weights, dtype=np.float64).ravel()[order]
        totals = np.concatenate([[0], np.cumsum(self.weights, dtype=np.longdouble)])
        self._weight_below = np.rint(totals * _UNITS).astype(np.int64)
        self.items = round(float(totals[-1]))

    def threshold(self, level: Fraction) -> float:
        """The smallest score at which the weight reaches (n + 1) level. Infinity means "everything"."""
        needed = math.ceil((self.items + 1) * level * _UNITS)
        rank = int(np.searchsorted(self._weight_below, needed))
        return float(self.scores[rank - 1]) if rank <= len(self.scores) else math.inf

    def grid(self) -> dict[Fraction, float]:
        """The threshold at each level that the screen offers."""
        return {level: self.threshold(level) for level in GRID}

    def p_values(self, scores: ArrayLike) -> np.ndarray:
        total = (self.items + 1) * _UNITS
        return (total - self._weight_below[np.searchsorted(self.scores, scores)]) / total

    @property
    def highest_level(self) -> Fraction:
        """The highest confidence that has a finite threshold."""
        finite = int(self._weight_below[np.searchsorted(self.scores, np.inf)])
        return Fraction(finite, (self.items + 1) * _UNITS)

    def why_everything(self, level: Fraction) -> str | None:
        """Why a level has no finite set, and what can be reached; None if it has one."""
        if level <= self.highest_level:
            return None
        best = Fraction(math.floor(self.highest_level * 1000), 1000)
        reach = f"the highest level within reach is {percent(best)}" if best else "no level is within reach"
        if self.items < items_needed(level):
            return f"{percent(level)} needs {items_needed(level):,} calibration items and has {self.items:,}; {reach}"
        share = self.weights[np.isinf(self.scores)].sum() / self.items
        return f"{share:.1%} of calibration items have no answer that the model can produce; {reach}"


class GroupCalibration:
    """One calibration for each group, which gives the guarantee within every group."""

    def __init__(self, scores: ArrayLike, groups: ArrayLike) -> None:
        values, names = np.asarray(scores), np.asarray(groups)
        self._by_group = {name: Calibration(values[names == name]) for name in np.unique(names).tolist()}

    def of(self, group: str) -> Calibration:
        return self._by_group.get(group) or Calibration([])
