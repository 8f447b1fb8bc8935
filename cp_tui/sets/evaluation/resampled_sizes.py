"""Mean set sizes under resampled calibration and test sentences.

The threshold is the larger source of error in a size, so an interval that holds it fixed is far too narrow.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from scipy import special

from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import RESAMPLES, resampling_weights
from cp_tui.sets.evaluation.cases import Case

# Sizes are summed at these quantiles of a level's resampled thresholds, and interpolated between them.
_QUANTILES = special.ndtr(np.linspace(-2.8, 2.8, 24))
_FAR = 1e30  # This stands for infinity, so that a resample whose set is "everything" counts all the model's labels.


class _Group:
    """This counts one group's labels in each sentence's sets, at knots that span the resampled thresholds."""

    def __init__(self, thresholds: np.ndarray) -> None:
        self.thresholds = thresholds = thresholds.clip(-_FAR, _FAR)
        self.knots = np.unique(np.concatenate([_knots(row) for row in thresholds]))
        self.sizes: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(self.knots)))

    def totals(self, sentences: dict[int, int]) -> np.ndarray:
        """Return a [level, resample] table of weighted sums of sizes. `sentences` renumbers the sentences from 0."""
        columns, table = [sentences[sentence] for sentence in self.sizes], np.array(list(self.sizes.values()))
        at_knots = np.concatenate([chunk[:, columns] @ table for chunk in resampling_weights(len(sentences), "test")])
        return np.array([np.interp(self.thresholds[:, n], self.knots, at_knots[n]) for n in range(RESAMPLES)]).T


def _knots(thresholds: np.ndarray) -> np.ndarray:
    far = np.abs(thresholds) == _FAR
    near = np.unique(thresholds[~far])
    if len(near) > len(_QUANTILES):
        near = np.quantile(thresholds[~far], _QUANTILES, method="nearest")
    return np.concatenate([near, np.unique(thresholds[far])])


class ResampledSizes:
    def __init__(self, calibration_of: Callable[[str], Calibration], levels: Sequence[Fraction]) -> None:
        self._calibration_of = calibration_of
        self._levels = levels
        self._groups: dict[str, _Group] = {}
        self._cases: dict[int, int] = defaultdict(int)  # The cases of each sentence are counted.

    def add(self, case: Case) -> None:
        self._cases[case.sentence] += 1
        for name, ranking in case.rankings.items():
            if name not in self._groups:
                self._groups[name] = _Group(self._calibration_of(name).resampled_thresholds(self._levels))
            group = self._groups[name]
            group.sizes[case.sentence] += ranking.estimated_sizes(group.knots)

    def means(self) -> np.ndarray:
        """Return a [level, resample] table of mean sizes. Models that saw the same items get the same resamples."""
        if len(self._cases) < 2:
            return np.full((len(self._levels), RESAMPLES), np.nan)
        sentences = {sentence: number for number, sentence in enumerate(self._cases)}
        counts = np.array(list(self._cases.values()))
        weights = np.concatenate([chunk @ counts for chunk in resampling_weights(len(counts), "test")])
        return sum(group.totals(sentences) for group in self._groups.values()) / weights
