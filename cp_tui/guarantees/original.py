"""The set holds the known answer."""

from collections.abc import Sequence

from cp_tui.guarantees.demands import Demand
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment


class _Original(Guarantee):
    name = "original"
    holds = "the corpus's own answer"
    serves = "a long list with the writer's own answer"
    how_to_get_more = "Only items with a known answer count; `cp-tui prepare` adds some."
    from_judgments = False

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [Demand(frozenset([item.original]))] if item.original else []


ORIGINAL = _Original()
