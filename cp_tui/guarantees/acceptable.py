"""The set holds at least one answer that a person accepts."""

from collections.abc import Sequence

from cp_tui.guarantees.demands import Demand
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.rounds.sources import Basis


class _Acceptable(Guarantee):
    name = "acceptable"
    holds = "an answer that the annotator accepts"
    serves = "a short list with at least one good answer"
    how_to_get_more = "`cp-tui annotate` collects them."
    from_ticks = True
    assumes_originals = True

    def _holds(self, basis: Basis) -> str:
        if basis.crowd:
            given = "an answer that someone in the crowd gave"
            return f"{given}, or the original" if basis.originals else given
        return f"{self.holds}, or the original unless they rejected it" if basis.originals else self.holds

    def brief(self, basis: Basis) -> str:
        if basis.crowd:
            return "a crowd's answer or the original" if basis.originals else "an answer that someone in a crowd gave"
        return "an accepted answer or the unrejected original" if basis.originals else self.holds

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [_demand(item, judgment) for judgment in judgments]

    def caveats(self, snapshot: Snapshot, basis: Basis) -> list[str]:
        if basis.crowd:
            return ["Covering an answer that someone in a crowd gave is a weaker claim than covering one person's."]
        return []


def _demand(item: Item, judgment: Judgment) -> Demand:
    """Asks for an accepted answer or an unrejected original. Skips and "none fits" count too, however they score."""
    accepted = frozenset(judgment.accepted)
    if item.original and item.original not in (*accepted, *judgment.rejected):
        return Demand(accepted | {item.original}, judgment.weight, assumed=item.original)
    return Demand(accepted, judgment.weight)


ACCEPTABLE = _Acceptable()
