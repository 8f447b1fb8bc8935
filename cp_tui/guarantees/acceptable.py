"""The set holds at least one answer that a person accepts."""

from collections.abc import Sequence

from cp_tui.guarantees.guarantee import Demand, Guarantee
from cp_tui.study.items import Item
from cp_tui.study.judgments import IMPORTED, Judgment
from cp_tui.study.snapshot import Snapshot


class _Acceptable(Guarantee):
    name = "acceptable"
    holds = "an answer that the annotator accepts"
    holds_for_a_crowd = "an answer that someone in the crowd gave"
    how_to_get_more = "`cp-tui annotate` collects them."
    from_ticks = True

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [_demand(item, judgment) for judgment in judgments]

    def caveats(self, snapshot: Snapshot) -> list[str]:
        notes = []
        if snapshot.has_crowd:
            notes.append(
                "Covering an answer that someone in a crowd gave is a weaker claim than covering one person's."
            )
        if any(judgment.mode != IMPORTED for judgment in snapshot.counted_judgments):
            suppliers = {name for item in snapshot.items for name in item.suppliers}
            absent = ", ".join(model.name for model in snapshot.models if model.name not in suppliers)
            more = f", and more so for {absent}, which supplied none of them" if absent else ""
            notes.append(f"Coverage of acceptable is a lower bound, since people judged only ten rows{more}.")
        return notes


def _demand(item: Item, judgment: Judgment) -> Demand:
    """A skip rejects nothing, so it falls back on the original. "None fits" stays in, however badly it scores."""
    labels = set(judgment.accepted)
    if item.original and item.original not in judgment.rejected:
        labels.add(item.original)
    return Demand(frozenset(labels), sum(judgment.unaided.values()) or 1.0)


ACCEPTABLE = _Acceptable()
