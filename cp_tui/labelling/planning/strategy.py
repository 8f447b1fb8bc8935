"""The next step of a labelling: another batch to learn from, a test of the learner, or the freeze."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning import settings
from cp_tui.labelling.learning.learning import Learning
from cp_tui.labelling.planning import freezing
from cp_tui.labelling.planning.orders import random_order, with_unasked_answers
from cp_tui.labelling.planning.second_look import SecondLook
from cp_tui.labelling.planning.seen_errors import SeenErrors
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import DOUBTFUL, FOR_THE_PILOT, RANDOM, TO_LOOK_AGAIN, Batch, Freeze, Work
from cp_tui.study.labelling.suggestions import AnySuggestions

_SURELY = 10**6  # added to a doubt, to put its unit ahead of all others


class Answered(NamedTuple):
    """What people have been asked, and what they said. Of several identical rows, only the first is in here."""

    batches: Sequence[Batch] = ()
    settled: Mapping[int, Settled] = MappingProxyType({})
    void: Collection[int] = ()  # the units whose only answers had a label that is now removed


class Strategy:
    """Chooses what people are asked next, from what the learner makes of a corpus after some answers."""

    def __init__(self, learning: Learning, repeats: Mapping[int, int], answered: Answered, seed: int) -> None:
        self._learning, self._answered, self._seed = learning, answered, seed
        self._labelling = labelling = learning.labelling
        batches, settled, _ = answered
        self._first = np.arange(labelling.units)
        self._first[list(repeats)] = list(repeats.values())
        self._alike = np.bincount(self._first)[self._first]  # One answer settles so many rows.
        self._tuning = learning.blend.tuned.record.uid if learning.blend else ""
        self._pace = settings.for_the_learner(labelling)
        last_added = max(labelling.task.labels.added_at.values(), default="")
        self._seen = SeenErrors(batches, learning.answered, since=max(last_added, labelling.grown_at))
        self._unexpected = self._unexpected_under(labelling)
        self._risk = (learning.risk * self._seen.correction).clip(max=1)

        asked = np.fromiter((unit for batch in batches for unit in batch.suggestions.units), dtype=int)
        self._fresh = ~np.isin(self._first, [*settled, *self._first[asked]])
        self._unanswered = self._fresh | self._rows_of(settled.keys() - learning.answered.keys())
        self._predating = {unit for unit, each in settled.items() if each.predates_a_label}
        # Only a person can say which is right where an audited file gives one text two labels.
        self._split = np.isin(self._first, self._first[learning.in_file != learning.in_file[self._first]])
        self._order = self._in_order_of(learning.doubt * self._alike + _SURELY * self._split)
        self._pool = self._order[self._unanswered[self._order]]
        self._excess = self._excess_under(labelling)

    def _unexpected_under(self, labelling: Labelling) -> float:
        return self._seen.unexpected_share(float(labelling.error), self._pace.forgiven)

    def _excess_under(self, labelling: Labelling) -> float:
        """The errors that learning has still to remove before the labels can be frozen for that bound."""
        hidden = self._seen.test_failed * self._unexpected_under(labelling) * len(self._pool)
        return float(self._risk[self._pool].sum()) + hidden - self._pace.freezing_share * labelling.most_wrong

    def _rows_of(self, distinct_units: Collection[int]) -> np.ndarray:
        """Marks those units, and the rows that repeat them."""
        return np.isin(self._first, list(distinct_units))

    def _in_order_of(self, doubt: np.ndarray) -> np.ndarray:
        ties = random_order("ties", self._labelling, self._seed)
        return ties[np.argsort(doubt[ties], kind="stable")]

    def _distinct(self, units: np.ndarray) -> np.ndarray:
        """In their order, with the first of any identical rows in place of them all."""
        firsts = self._first[units]
        return firsts[np.sort(np.unique(firsts, return_index=True)[1])]

    def second_look(self, last_chance: bool = False) -> Batch | None:
        look = SecondLook(self._labelling, self._answered.batches, self._answered.settled)
        if not look.is_due and not last_chance:
            return None
        units = look.units(self._answered.void, self._learning)
        return self.batch(units, TO_LOOK_AGAIN) if len(units) else None

    def next_step(self) -> Batch | Freeze:
        fresh, seen = self._order[self._fresh[self._order]], self._seen
        look = self.second_look()
        if look:
            return look
        if len(fresh) and self._learning.knows_nothing:
            return self._at_random(settings.SMALLEST_BATCH)
        if self._split[fresh].any() or (len(fresh) and self._excess > 0 and not seen.doubt_is_fruitless):
            size = max(settings.SMALLEST_BATCH, round(self._pace.growth * len(self._learning.answered)))
            return self.batch(_varied(self._distinct(fresh[::-1]), self._learning.words, size, self._labelling.audit))
        if len(fresh) > self._labelling.most_wrong + settings.TEST_BATCH and not seen.allow_a_freeze:
            return self._at_random(settings.TEST_BATCH)
        return self.second_look(last_chance=True) or replace(self.freeze(), tuning=self._tuning)

    def _at_random(self, size: int) -> Batch:
        order = random_order("test", self._labelling, self._seed)
        return self.batch(self._distinct(order[self._fresh[order]])[:size], RANDOM)

    def pilot(self, size: int, present: Sequence[int]) -> Batch:
        """The units that make the present pilot up to that size."""
        order = self._distinct(random_order("pilot", self._labelling, self._seed))
        return self.batch(order[~np.isin(order, present)][: size - len(present)], FOR_THE_PILOT)

    def batch(self, units: np.ndarray, kind: str = DOUBTFUL) -> Batch:
        suggestions = self._learning.suggestions(np.sort(units))
        own, labelling, work = int(self._fresh[units].sum()), self._labelling, self.work()
        prices = {}
        for error in labelling.goal.priced_bounds:
            under_it = work if error == labelling.error else self._work_under(replace(labelling, error=error))
            prices[error] = under_it.plus(-own)
        return Batch(suggestions, work.plus(-own), kind, tuning=self._tuning, prices=prices)

    def work(self) -> Work:
        """The answers that the labelling will take besides those that have been asked for."""
        return self._work_under(self._labelling)

    def _work_under(self, labelling: Labelling) -> Work:
        pool, (below, above) = self._pool, settings.LEARNING_RANGE
        has_learned, costs = bool(len(self._learning.answered)), 1 / self._alike[pool]
        usual = max(0, self._excess_under(labelling)) * settings.JUDGMENTS_PER_ERROR[has_learned]
        usual += settings.LAST_STAGES_WORK / labelling.error
        _, if_frozen = freezing.plan(labelling, self._risk[pool], costs, self._unexpected_under(labelling))
        expected, everything = min(usual, if_frozen.expected), costs[labelling.most_wrong :].sum()
        most = (
            if_frozen.most + settings.TEST_BATCH if self._seen.allow_a_freeze else everything
        )  # Only a test can tell.
        figures = [expected, expected * below, min(above * usual, most, everything)]
        if labelling.overlap > 1:
            done = (1 / self._alike).sum() - costs.sum()
            figures = [
                times * (done + it) - done for times, it in zip(settings.TWO_OPINIONS_WORK, figures, strict=True)
            ]
        return Work(*map(round, figures))

    def freeze(self) -> Freeze:
        if self._labelling.overlap == 1:
            risk, pool = self._pool_for_one_opinion()
            return self._frozen(risk, pool, np.ones(len(risk)), self._predating)
        learning, settled = self._learning, self._answered.settled
        found = freezing.for_two_opinions(self._risk, learning.own_chances(), settled, len(self._labelling.label_ids))
        risk, costs = (each[self._first] for each in found)
        order = self._in_order_of(risk * self._alike / costs.clip(1))
        return self._frozen(risk, order[self._may_be_sampled[order]], costs, learning.answered.keys())

    @property
    def _may_be_sampled(self) -> np.ndarray:
        """With two opinions, every unit may."""
        return np.ones(self._labelling.units, dtype=bool)

    def _pool_for_one_opinion(self) -> tuple[np.ndarray, np.ndarray]:
        """Every unit's risk, and the pool in its order.

        An answer from before a label was added is tested like the model's. Its risk is the chance of that label.
        """
        if not self._predating:
            return self._risk, self._pool
        chances, lacked = self._learning.label_chances(), self._labelling.task.labels.added_since
        own_risk = np.zeros(self._labelling.units)
        for unit in self._predating:
            own_risk[unit] = sum(chances[unit][it] for it in lacked(self._answered.settled[unit].by.additions))
        own_risk, predates = own_risk[self._first].clip(max=1), self._rows_of(self._predating)
        order = self._in_order_of(np.where(predates, 2 * own_risk, self._learning.doubt) * self._alike)
        return np.where(predates, own_risk, self._risk), order[(self._unanswered | predates)[order]]

    def _frozen(self, risk: np.ndarray, pool: np.ndarray, costs: np.ndarray, from_people: Set[int]) -> Freeze:
        """`costs` has the answers that each distinct unit would take. On `from_people`, a person's label is frozen."""

        def suggest(units: np.ndarray) -> AnySuggestions:
            if not from_people:
                return self._learning.suggestions(units)
            return self._learning.suggestions(self._first[units], from_people).of_units(units.tolist())

        labelling = with_unasked_answers(self._labelling, self._answered.settled)
        made = freezing.freeze(labelling, suggest, risk, pool, self._seed, costs / self._alike, self._unexpected)
        return replace(made, from_people=np.flatnonzero(self._rows_of(from_people)).tolist())


def _varied(most_doubtful: np.ndarray, words: np.ndarray, size: int, audit: bool) -> np.ndarray:
    """Choose few uses of any one word, since the first may settle the rest. In an audit each error stands alone."""
    most = size if audit else math.ceil(size / settings.SMALLEST_BATCH)
    uses: Counter[int] = Counter()
    chosen = []
    near = most_doubtful[: 20 * size]
    for unit, word in zip(near, words[near].tolist(), strict=True):
        uses[word] += 1
        if uses[word] <= most:
            chosen.append(unit)
    return np.array(chosen[:size])
