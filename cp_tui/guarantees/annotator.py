"""The set holds what a person says before seeing any candidate."""

from collections.abc import Sequence

from cp_tui.guarantees.demands import Demand
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment


class _Annotator(Guarantee):
    name = "annotator"
    holds = "the answer that a person gives unaided"
    serves = "a long list with what one person would say"
    how_to_get_more = "Only answers given unaided count: use `cp-tui annotate --mode blind`, or `cp-tui import`."

    def counts(self, judgment: Judgment) -> bool:
        return judgment.asked_unaided

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [demand for judgment in judgments for demand in _demands(judgment)]


def _demands(judgment: Judgment) -> list[Demand]:
    """A person who gave no answer makes a demand that no finite set meets, or the hard items would drop out."""
    if not judgment.answered or not judgment.unaided:
        return [Demand(frozenset())]
    silent = judgment.shown.get("unanswered", 0.0)
    given = [Demand(frozenset([label]), weight * (1 - silent)) for label, weight in judgment.unaided.items()]
    return [*given, Demand(frozenset(), silent)] if silent else given


ANNOTATOR = _Annotator()
