"""Every member of the set is an answer that a person accepts."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui.guarantees.demands import Demand, NothingElse
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.guarantees.recall import MARKING_COUNTS
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.rounds.sources import Basis


class _Clean(Guarantee):
    name = "clean"
    holds = "nothing but answers that the annotator accepts"
    serves = "answers to use unchecked; often there are none"
    how_to_get_more = MARKING_COUNTS
    from_ticks = True
    excluding = True

    def promise(self, level: Fraction, basis: Basis) -> str:
        return f"{super().promise(level, basis)} (skips aside; an empty set counts)"

    def counts(self, judgment: Judgment) -> bool:
        return judgment.marks_all_that_fit

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [NothingElse(frozenset(judgment.accepted)) for judgment in judgments]


CLEAN = _Clean()
