"""The next step of a labelling: another batch to learn from, a test of the learner, or the freeze."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling import freezing, settings
from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook, held_out_chances
from cp_tui.labelling.seen_errors import SeenErrors
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import DOUBTFUL, FOR_THE_PILOT, RANDOM, Batch, Freeze, Work


class Situation:
    """What the learner makes of a corpus after some answers."""

    def __init__(
        self,
        labelling: Labelling,
        features: Features,
        batches: Sequence[Batch],
        settled: Mapping[int, Settled],
        seed: int,
    ) -> None:
        self._labelling, self._features, self._settled, self._seed = labelling, features, settled, seed
        self._labelled = {unit: label for unit, each in settled.items() for label in each.answer.labels}
        self._pace, self._seen = settings.for_the_learner(labelling), SeenErrors(batches, self._labelled)
        outlook = Outlook.after(features, self._labelled, labelling)
        self._unexpected = self._seen.unexpected_share(float(labelling.error))
        risk = (outlook.risk * self._seen.correction).clip(max=1)
        self._outlook = outlook._replace(risk=risk)

        self._fresh = np.ones(features.count, dtype=bool)
        self._fresh[[*settled, *(unit for batch in batches for unit in batch.suggestions.units)]] = False
        in_pool = self._fresh.copy()
        in_pool[[unit for unit in settled if unit not in self._labelled]] = True
        self._order = self._in_order_of(outlook.doubt)
        self._pool = self._order[in_pool[self._order]]
        errors = float(risk[self._pool].sum()) + self._seen.test_failed * self._unexpected * len(self._pool)
        self._excess = errors - self._pace.freezing_share * labelling.most_wrong

    def _in_order_of(self, doubt: np.ndarray) -> np.ndarray:
        ties = freezing.random_order("ties", self._labelling, self._seed)
        return ties[np.argsort(doubt[ties], kind="stable")]

    def next_step(self) -> Batch | Freeze:
        fresh = self._order[self._fresh[self._order]]
        if len(fresh) and self._excess > 0 and not self._seen.doubt_is_fruitless:
            size = max(settings.SMALLEST_BATCH, round(self._pace.growth * len(self._labelled)))
            return self.batch(_varied(fresh[::-1], self._features, size, self._labelling.audit))
        if len(fresh) > self._labelling.most_wrong + settings.TEST_BATCH and not self._seen.allow_a_freeze:
            order = freezing.random_order("test", self._labelling, self._seed)
            return self.batch(order[self._fresh[order]][: settings.TEST_BATCH], RANDOM)
        return self.freeze()

    def pilot(self, size: int, present: Sequence[int]) -> Batch:
        """The units that make the present pilot up to that size."""
        order = freezing.random_order("pilot", self._labelling, self._seed)
        return self.batch(order[~np.isin(order, present)][: size - len(present)], FOR_THE_PILOT)

    def batch(self, units: np.ndarray, kind: str = DOUBTFUL) -> Batch:
        suggestions = self._outlook.suggestions(np.sort(units), self._labelling.label_ids)
        return Batch(suggestions, self.work().plus(-int(self._fresh[units].sum())), kind)

    def work(self) -> Work:
        """The answers that the labelling will take besides those that have been asked for."""
        labelling, pool, (below, above) = self._labelling, self._pool, settings.LEARNING_RANGE
        usual = max(0, self._excess) * settings.JUDGMENTS_PER_ERROR[bool(self._labelled)]
        usual += settings.LAST_STAGES_WORK / labelling.error
        _, if_frozen = freezing.plan(labelling, self._outlook.risk[pool], np.ones(len(pool)), self._unexpected)
        expected, everything = min(usual, if_frozen.expected), max(0, len(pool) - labelling.most_wrong)
        most = (
            if_frozen.most + settings.TEST_BATCH if self._labelled else everything
        )  # An untested model may be far off.
        figures = [expected, expected * below, min(above * usual, most, everything)]
        if labelling.overlap > 1:
            done = labelling.units - len(pool)
            figures = [
                times * (done + it) - done for times, it in zip(settings.TWO_OPINIONS_WORK, figures, strict=True)
            ]
        return Work(*map(round, figures))

    def freeze(self) -> Freeze:
        labelling, outlook = self._labelling, self._outlook
        if labelling.overlap == 1:
            return freezing.freeze(labelling, outlook, self._pool, self._seed, unexpected=self._unexpected)
        held_out = dict(zip(self._labelled, held_out_chances(self._features, self._labelled, labelling), strict=True))
        risk, costs = freezing.for_two_opinions(outlook.risk, held_out, self._settled, len(labelling.label_ids))
        frozen = outlook.with_labels(self._labelled, labelling)._replace(risk=risk)
        order = self._in_order_of(risk / costs.clip(1))
        return freezing.freeze(labelling, frozen, order, self._seed, costs, self._unexpected)


def _varied(most_doubtful: np.ndarray, features: Features, size: int, audit: bool) -> np.ndarray:
    """Choose few uses of any one word, since the first may settle the rest. In an audit each error stands alone."""
    most = size if audit else math.ceil(size / settings.SMALLEST_BATCH)
    uses: Counter[int] = Counter()
    chosen = []
    near = most_doubtful[: 20 * size]
    for unit, word in zip(near, features.spelling[near, 0].tolist(), strict=True):
        uses[word] += 1
        if uses[word] <= most:
            chosen.append(unit)
    return np.array(chosen[:size])
