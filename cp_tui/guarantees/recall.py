"""The set holds most of the answers that a person accepts."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui.guarantees.demands import AlwaysMet, Demand
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.levels import percent
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.rounds.sources import Basis

MARKING_COUNTS = (
    "Only items where a person marked all that fit count: use `cp-tui annotate` in mark or blind mode, "
    "or `cp-tui import --picked` with an annotator column."
)


class _Recall(Guarantee):
    name = "recall"
    holds = "that share of the answers that a person ticks or types"
    serves = "a longer list with most of the good answers"
    how_to_get_more = MARKING_COUNTS
    from_ticks = True
    is_a_mean = True

    def brief(self, basis: Basis) -> str:
        return "recall of the answers that a person accepts"

    def promise(self, level: Fraction, basis: Basis) -> str:
        held = self.claim(basis).replace("that share", percent(level), 1)
        return f'On average, a set holds {held} (skips aside; "none fits" counts as all held)'

    def counts(self, judgment: Judgment) -> bool:
        return judgment.marks_all_that_fit

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [demand for judgment in judgments for demand in _demands(judgment.accepted)]


def _demands(accepted: Sequence[str]) -> list[Demand]:
    return [Demand(frozenset([label]), 1 / len(accepted)) for label in accepted] or [AlwaysMet(frozenset())]


RECALL = _Recall()
