"""The next step in finding a rare label: more of the likeliest rows, the finds to confirm, or the freeze."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from cp_tui.labelling.learning.learning import Learning
from cp_tui.labelling.planning.strategy import Answered, Strategy
from cp_tui.study.labelling.steps import DOUBTFUL, TO_CONFIRM, Batch, Freeze, Work

_SMALLEST_BATCH = 25
# People read the likeliest rows until the last stretch of them held few finds: at most so many for each row that may
# be missed.
_FINDS_FOR_EACH_MISS = 0.3
_STRETCH = (100, 0.05)  # in rows, and as a share of all
_SAMPLED_MISSES = 3.5  # The sample is large enough to expect this many of one miss too many.


class SearchStrategy(Strategy):
    """With F rows found, a recall of r allows floor(F(1 - r) / r) to be missed. That takes the place of the bound."""

    def __init__(self, learning: Learning, repeats: Mapping[int, int], answered: Answered, seed: int) -> None:
        super().__init__(learning, repeats, answered, seed)
        labelling, settled = self._labelling, answered.settled
        self._finds = [unit for unit, each in settled.items() if labelling.find in each.answer.labels]
        self._found = len(self._finds)
        self._labelling = replace(labelling, error=self._as_a_share(self._found))
        self._risk, self._unexpected = learning.risk, 0
        # A row that was answered before a label was added is as good as unread.
        unread = (self._unanswered | self._rows_of(self._predating)) & self._may_be_sampled
        self._pool = self._order[unread[self._order]]

    def _as_a_share(self, found: float) -> Fraction:
        """Half a row more, so that it is never zero."""
        units, recall = self._labelling.units, self._labelling.recall
        return Fraction(2 * min(units - 1, math.floor(Fraction(found) * (1 - recall) / recall)) + 1, 2 * units)

    @property
    def _has_run_dry(self) -> bool:
        least, share = _STRETCH
        stretch, settled = max(least, round(share * self._labelling.units)), self._answered.settled
        since = self._labelling.grown_at  # A dry stretch says nothing of rows that came later.
        batches = (each for each in self._answered.batches if each.kind == DOUBTFUL and each.created_at >= since)
        last = [unit for each in batches for unit in each.suggestions.units if unit in settled][-stretch:]
        few = _FINDS_FOR_EACH_MISS * self._labelling.most_wrong
        return len(last) == stretch and self._labelling.most_wrong > 0 and len(set(last) & set(self._finds)) <= few

    def next_step(self) -> Batch | Freeze:
        fresh, settled = self._order[self._fresh[self._order]], self._answered.settled
        look = self.second_look()
        if look:
            return look
        if len(fresh) > self._labelling.most_wrong and not self._has_run_dry:
            size = max(_SMALLEST_BATCH, round(self._pace.growth * len(settled) / 2))
            return self.batch(self._distinct(fresh[::-1])[:size])
        named = (unit for unit, each in settled.items() if each.needs and self._is_named(unit))
        unsettled = sorted(named)
        if unsettled:
            return self.batch(np.array(unsettled), TO_CONFIRM)
        return self.second_look(last_chance=True) or self.freeze()

    def _is_named(self, unit: int) -> bool:
        settled = self._answered.settled[unit]
        return any(self._labelling.find in each.answer.labels for each in (settled.by, *settled.opinions))

    def work(self) -> Work:
        """It counts on the finds that are still to come, since each lets more be missed and so shrinks the sample."""
        pool, risk = self._pool, self._risk[self._pool]
        expected = self._found + min(float(risk.sum()), self._found + 0.02 * len(pool))
        sample = len(pool) * min(1, _SAMPLED_MISSES / (1 + self._as_a_share(expected) * self._labelling.units))
        usual = min(len(pool), sample + _STRETCH[1] * len(pool) + 4 * (expected - self._found))
        return Work(*(round(self._labelling.overlap * it) for it in (usual, usual / 2, min(len(pool), 2.5 * usual))))

    @property
    def _may_be_sampled(self) -> np.ndarray:
        return ~self._rows_of(self._finds)

    def _pool_for_one_opinion(self) -> tuple[np.ndarray, np.ndarray]:
        return self._risk, self._pool
