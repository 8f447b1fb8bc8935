"""Thresholds and p-values from calibration scores."""

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from cp_tui.conformal.intervals import RESAMPLES, resampling_weights
from cp_tui.levels import GRID, items_needed, percent

# Weights are summed in whole units, so three thirds make exactly one item and ranks are exact.
_UNITS = 10**8


class Calibration:
    """Calibration scores whose weights add up to one for each item. With no weights, each score is an item.

    `sentences` numbers each score's sentence from 0, for resampling. Without it, each score is a sentence.
    """

    def __init__(self, scores: ArrayLike, weights: ArrayLike | None = None, sentences: ArrayLike | None = None) -> None:
        unsorted = np.asarray(scores, dtype=np.float64).ravel()
        if np.isnan(unsorted).any():
            raise ValueError("A calibration score is NaN.")
        self.order = order = np.argsort(unsorted, kind="stable")
        self._with_infinity = np.append(unsorted[order], np.inf)
        self.scores = self._with_infinity[:-1]
        self.weights = np.ones(len(order)) if weights is None else np.asarray(weights, dtype=np.float64).ravel()[order]
        self.sentences = order if sentences is None else np.asarray(sentences, dtype=np.int64)[order]
        totals = np.concatenate([[0], np.cumsum(self.weights, dtype=np.longdouble)])
        self._weight_below = np.rint(totals * _UNITS).astype(np.int64)
        self.items = round(float(totals[-1]))

    def only(self, chosen: np.ndarray) -> "Calibration":
        """Return the calibration on the scores that the mask `chosen` selects, which must make up whole items."""
        return type(self)(self.scores[chosen], self.weights[chosen], self.sentences[chosen])

    def threshold(self, level: Fraction) -> float:
        """The largest score in a set. Infinity means "everything", and minus infinity nothing."""
        needed = math.ceil((self.items + 1) * level * _UNITS)
        return float(self._thresholds_at(np.searchsorted(self._weight_below, needed) - 1))

    def _thresholds_at(self, positions: ArrayLike) -> np.ndarray:
        """Return the thresholds at these positions of `scores`. The position just past the end gives infinity."""
        return self._with_infinity[np.asarray(positions)]

    def resampled_thresholds(self, levels: Sequence[Fraction]) -> np.ndarray:
        """Return a [level, resample] table of the thresholds that other samples of as many sentences might give."""
        if not self.items:
            return self._thresholds_at(np.zeros((len(levels), RESAMPLES), dtype=int))
        shares = np.array([float((self.items + 1) * level / self.items) for level in levels]) * (1 - 1e-12)
        positions = []
        for chunk in resampling_weights(int(self.sentences.max()) + 1, "calibration"):
            for by_sentence in chunk:
                totals = np.cumsum(by_sentence[self.sentences] * self.weights)
                positions.append(np.searchsorted(totals, shares * totals[-1]))
        return self._thresholds_at(np.array(positions).T)

    def grid(self) -> dict[Fraction, float]:
        """The threshold at each level that the screen offers."""
        return {level: self.threshold(level) for level in GRID}

    def p_values(self, scores: ArrayLike) -> np.ndarray:
        total = (self.items + 1) * _UNITS
        return (total - self._weight_below[np.searchsorted(self.scores, scores)]) / total

    def why_trivial(self, level: Fraction) -> str | None:
        """Explain why only an uninformative set reaches `level`, or return None if an informative one does."""
        highest = Fraction(int(self._weight_below[np.searchsorted(self.scores, np.inf)]), (self.items + 1) * _UNITS)
        if level <= highest:
            return None
        best = Fraction(math.floor(highest * 1000), 1000)
        reach = f"the highest level within reach is {percent(best)}" if best else "no level is within reach"
        if self.items < items_needed(level):
            return f"{percent(level)} needs {items_needed(level):,} calibration items and has {self.items:,}; {reach}"
        share = self.weights[np.isposinf(self.scores)].sum() / self.items
        return f"{share:.1%} of calibration items have no answer, or none that the model can produce; {reach}"


class ExcludingCalibration(Calibration):
    """This calibrates sets that must keep labels out. An item scores minus the score of the best such label.

    A set is every label that scores strictly less, so it shrinks as the level rises.
    """

    def _thresholds_at(self, positions: ArrayLike) -> np.ndarray:
        bounds = -super()._thresholds_at(positions)
        return np.where(np.isinf(bounds), bounds, np.nextafter(bounds, -np.inf))

    def p_values(self, scores: ArrayLike) -> np.ndarray:
        """Each tests "this label or a likelier one should be out". A set holds the labels with p <= 1 - level."""
        return super().p_values(-np.asarray(scores, dtype=np.float64))


def calibration_type(excluding: bool) -> type[Calibration]:
    return ExcludingCalibration if excluding else Calibration


class GroupCalibration:
    """One calibration for each group, which gives the guarantee within every group."""

    def __init__(self, pooled: Calibration, groups: ArrayLike) -> None:
        """`groups` names each score's group, in the order that the scores were given."""
        in_order = np.asarray(groups)[pooled.order]
        self.of: Callable[[str], Calibration] = functools.cache(lambda group: pooled.only(in_order == group))
