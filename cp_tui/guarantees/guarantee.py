"""The base class of guarantees: how a claim is worded, and what it demands of each item's set."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from cp_tui.guarantees.demands import Demand
from cp_tui.levels import percent
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.sources import Basis


class Guarantee(ABC):
    name: str
    holds: str  # ends the sentence "the set should hold ..."
    serves = ""  # the need that it meets, in an annotator's words
    how_to_get_more: str  # This advice is printed when too few items count.
    from_judgments = True  # If false, the known answers decide, and a corpus can calibrate it.
    from_ticks = False  # If true, reports say how much of each set people accepted.
    assumes_originals = False  # If true, an original that nobody rejected meets its demands.
    is_a_mean = False  # If true, a set can meet the claim in part.
    excluding = False  # If true, its demands are NothingElse, so its sets shrink as the level rises.

    @property
    def briefly(self) -> str:
        """What the sets are for, whatever they were calibrated on."""
        return self.brief(Basis(None))

    def claim(self, basis: Basis) -> str:
        if self.from_ticks and basis.none_unrecorded:
            return f"{self._holds(basis)}, assuming that some listed answer always fits"
        return self._holds(basis)

    def _holds(self, basis: Basis) -> str:
        return self.holds

    def brief(self, basis: Basis) -> str:
        """The claim for a heading, in about 50 characters."""
        return self.holds

    def in_a_heading(self, level: Fraction, basis: Basis, noun: str) -> str:
        """The promise in plain words, for one line of the screen. `noun` is what one answer is called."""
        return f"{percent(level)} of sets hold {self.brief(basis)}"

    def promise(self, level: Fraction, basis: Basis) -> str:
        """The claim as a sentence, without its full stop."""
        return f"{percent(level)} of sets hold {self.claim(basis)}"

    def counts(self, judgment: Judgment) -> bool:
        return self.from_judgments

    @abstractmethod
    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        """What the judgments that count ask of an item's set. An item with no demands is left out."""

    def weighted_demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        """Returns the demands with weights that sum to one, however many people judged the item."""
        found = self.demands(item, list(filter(self.counts, judgments)))
        total = math.fsum(demand.weight for demand in found)
        return found if total == 1 else [replace(demand, weight=demand.weight / total) for demand in found]

    def caveats(self, basis: Basis) -> list[str]:
        """What a reader of this study's figures must know about the claim."""
        return []
