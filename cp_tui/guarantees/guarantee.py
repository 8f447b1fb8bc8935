"""What a guarantee is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.snapshot import Snapshot


class Demand(NamedTuple):
    """A set meets it by holding any one of its labels. With no labels, only "everything" meets it."""

    labels: frozenset[str]
    weight: float = 1.0

    def score(self, scores: Mapping[str, float]) -> float:
        """The smallest threshold whose set meets it."""
        return min((scores.get(label, math.inf) for label in self.labels), default=math.inf)


class Guarantee(ABC):
    name: str
    holds: str  # ends the sentence "the set should hold ..."
    holds_for_a_crowd = ""  # where a crowd's answers make it another claim
    how_to_get_more: str  # said when too few items count
    from_judgments = True  # or else the known answers decide, and a corpus can calibrate it
    from_ticks = False  # reports then say what share of the set's rows people accepted

    def claim(self, crowd: bool = False) -> str:
        return self.holds_for_a_crowd if crowd and self.holds_for_a_crowd else self.holds

    @abstractmethod
    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        """What the judgments that count ask of an item's set. An item with no demands is left out."""

    def weighted_demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        """An item has weight one, however many people judged it."""
        found = self.demands(item, judgments)
        total = math.fsum(demand.weight for demand in found)
        return [demand._replace(weight=demand.weight / total) for demand in found]

    def is_provisional(self, snapshot: Snapshot) -> bool:
        return self.from_judgments and bool(snapshot.unfinished)

    def caveats(self, snapshot: Snapshot) -> list[str]:
        """What a reader of this study's figures must know about the claim."""
        return []
