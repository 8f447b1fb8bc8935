"""Mean set sizes under resampled calibration and test sentences.

The threshold is the larger source of error in a size, so an interval that holds it fixed is far too narrow.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from cp_tui.conformal.intervals import RESAMPLES, resampling_weights
from cp_tui.sets.evaluation.cases import Case

# Sizes are summed at these quantiles of a level's resampled thresholds, and interpolated between them.
_QUANTILES = special.ndtr(np.linspace(-2.8, 2.8, 24))
_FAR = 1e30  # This stands for infinity, so that a resample whose set is "everything" counts all the model's labels.


class _Group:
    """This counts one group's labels in each sentence's sets, at knots that span the resampled thresholds."""

    def __init__(self, tables: Sequence[np.ndarray]) -> None:
        self.thresholds = [table.clip(-_FAR, _FAR) for table in tables]
        self.own_knots = [np.unique(np.concatenate([_knots(row) for row in table])) for table in self.thresholds]
        self.knots = np.concatenate(self.own_knots)
        self.sizes: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(self.knots)))


class _Totals:
    """This sums a group's sizes under each resample. `sentences` renumbers the sentences from 0."""

    def __init__(self, group: _Group, sentences: dict[int, int]) -> None:
        self._group = group
        self._columns = np.array([sentences[sentence] for sentence in group.sizes])
        ends = np.cumsum([len(knots) for knots in group.own_knots])
        parts = np.split(np.array(list(group.sizes.values())), ends[:-1], axis=1)
        self._sizes = list(map(np.ascontiguousarray, parts))

    def under(self, weights: np.ndarray, first: int) -> np.ndarray:
        """Return a [row, resample] table, given the [resample, sentence] weights from resample `first` on."""
        own, tables = weights[:, self._columns], []
        for thresholds, knots, sizes in zip(self._group.thresholds, self._group.own_knots, self._sizes, strict=True):
            at_knots = enumerate(own @ sizes, start=first)
            tables.append(np.array([np.interp(thresholds[:, n], knots, totals) for n, totals in at_knots]).T)
        return np.concatenate(tables)


def _knots(thresholds: np.ndarray) -> np.ndarray:
    far = np.abs(thresholds) == _FAR
    near = np.unique(thresholds[~far])
    if len(near) > len(_QUANTILES):
        near = np.quantile(thresholds[~far], _QUANTILES, method="nearest")
    return np.concatenate([near, np.unique(thresholds[far])])


class ResampledSizes:
    """`thresholds_of` gives a group's resampled thresholds: a [level, resample] table for each calibration.

    The result has `rows` rows, which are those of the tables in turn.
    """

    def __init__(self, thresholds_of: Callable[[str], Sequence[np.ndarray]], rows: int) -> None:
        self._thresholds_of = thresholds_of
        self._rows = rows
        self._groups: dict[str, _Group] = {}
        self._cases: dict[int, int] = defaultdict(int)  # The cases of each sentence are counted.

    def add(self, case: Case) -> None:
        self._cases[case.sentence] += 1
        for name, ranking in case.rankings.items():
            if name not in self._groups:
                self._groups[name] = _Group(self._thresholds_of(name))
            group = self._groups[name]
            group.sizes[case.sentence] += ranking.estimated_sizes(group.knots)

    def means(self) -> np.ndarray:
        """Return a [row, resample] table of mean sizes. Models that saw the same items get the same resamples."""
        if len(self._cases) < 2:
            return np.full((self._rows, RESAMPLES), np.nan)
        sentences = {sentence: number for number, sentence in enumerate(self._cases)}
        counts = np.array(list(self._cases.values()))
        groups = [_Totals(group, sentences) for group in self._groups.values()]
        means, first = np.empty((self._rows, RESAMPLES)), 0
        for weights in resampling_weights(len(counts), "test"):
            totals = sum(group.under(weights, first) for group in groups)
            means[:, first : first + len(weights)] = totals / (weights @ counts)
            first += len(weights)
        return means
