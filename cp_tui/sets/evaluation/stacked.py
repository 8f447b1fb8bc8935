"""The demands or judged labels of many cases in one table, since NumPy is slow on a few values at a time."""

from array import array

import numpy as np
from scipy import sparse

from cp_tui.sets.evaluation.cases import SHARE_DECIMALS

_UNKNOWN = np.array([np.nan])


class Stacked:
    """Each case adds some scores, and a weight for each."""

    def __init__(self) -> None:
        self._scores, self._weights, self._starts = array("d"), array("d"), array("q", [0])
        self._excluding = array("b")

    def add(self, scores: np.ndarray, weights: np.ndarray, excluding: bool = False) -> None:
        self._scores.fromlist(scores.tolist())
        self._weights.fromlist(weights.tolist())
        self._starts.append(len(self._scores))
        self._excluding.append(excluding)

    def add_unknown(self) -> None:
        self.add(_UNKNOWN, _UNKNOWN)

    def weight_met(self, thresholds: np.ndarray) -> np.ndarray:
        """Given a [case, level] table of thresholds, return one of the weight that each set meets.

        It is NaN for a case that has a NaN score.
        """
        scores, counts = np.asarray(self._scores)[:, None], np.diff(self._starts)
        limits, excluding = thresholds.repeat(counts, axis=0), np.repeat(self._excluding, counts)[:, None]
        met = np.where(excluding, (scores < -limits) | np.isneginf(scores), scores <= limits)
        weights = np.where(np.isnan(self._scores), np.nan, self._weights)
        by_case = sparse.csr_array((weights, np.arange(len(scores)), self._starts), (len(counts), len(scores)))
        return by_case @ met.astype(float)

    def share_met(self, thresholds: np.ndarray) -> np.ndarray:
        """Like `weight_met`, but rounded so that all of a case's demands make exactly one."""
        return np.minimum(1.0, self.weight_met(thresholds).round(SHARE_DECIMALS))
