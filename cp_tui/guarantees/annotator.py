"""The set holds what a person says before seeing any candidate."""

from collections.abc import Sequence

from cp_tui.guarantees.guarantee import Demand, Guarantee
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment


class _Annotator(Guarantee):
    name = "annotator"
    holds = "the answer that a person gives unaided"
    how_to_get_more = "Only answers given unaided count: use `cp-tui annotate --mode blind`, or `cp-tui import`."

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [demand for judgment in judgments for demand in _demands(judgment)]


def _demands(judgment: Judgment) -> list[Demand]:
    if judgment.mode == "blind" and not judgment.answered:  # Dropping skips would drop the hard items.
        return [Demand(frozenset())]
    return [Demand(frozenset([label]), weight) for label, weight in judgment.unaided.items()]


ANNOTATOR = _Annotator()
