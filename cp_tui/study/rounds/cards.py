"""An item with everything that the screen shows beside it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from cp_tui import levels
from cp_tui.study.judgments.record import Shown, ShownSet
from cp_tui.study.rounds.calibrations import Thresholds, Version
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.study.rounds.rounds import Round


@dataclass
class Column:
    """One model's view of the item."""

    name: str
    prediction: Prediction
    thresholds: Thresholds

    @cached_property
    def _scores(self) -> dict[str, float]:
        return self.prediction.known_scores()

    def probability(self, label: str) -> float:
        return math.exp(-self._scores.get(label, math.inf))

    def holds(self, label: str, level: Fraction) -> bool:
        return self._scores.get(label, math.inf) <= self.thresholds.by_level[level]

    def edge_level(self, label: str) -> Fraction | None:
        """Returns the level of the smallest set that holds the label: the lowest, or for `clean` the highest."""
        by_level = self.thresholds.by_level
        shrinking = by_level[levels.GRID[0]] > by_level[levels.GRID[-1]]
        return next((level for level in levels.GRID[:: -1 if shrinking else 1] if self.holds(label, level)), None)

    def size(self, level: Fraction) -> float:
        return self.prediction.size(self.thresholds.by_level[level])

    def members(self, level: Fraction) -> list[str]:
        """Returns as much of the set as the study stores, best first."""
        threshold = self.thresholds.by_level[level]
        return [label for label in self.prediction.labels if self._scores[label] <= threshold]

    def why(self, level: Fraction) -> str:
        """The reason for an empty or an "everything" set."""
        size, items = self.size(level), self.thresholds.items
        if size != 0 and not math.isinf(size):
            return ""
        if items < levels.items_needed(level):
            grouping = self.thresholds.grouping
            which = f" {grouping.alike}" if grouping.by else ""
            return f"{levels.percent(level)} needs {levels.items_needed(level)} judged items{which}, not {items}"
        return "too many answers are beyond this model" if size else "no answer is likely enough"

    def held_as_hard(self, level: Fraction) -> float | None:
        """The share of the calibration's items, as hard as this one, whose sets met the claim."""
        held = self.thresholds.held.get(level)
        return held.as_hard_as(self.prediction.scores[0]) if held else None

    def shown(self, candidates: list[str], level: Fraction) -> ShownSet:
        size = self.size(level)
        return ShownSet(
            size=size if math.isfinite(size) else None,
            in_set=[int(self.holds(label, level)) for label in candidates],
            probability=[round(self.probability(label), 3) for label in candidates],
        )


@dataclass
class Card:
    item: Item
    calibration: Version | None  # None while no calibration is in force for the round's models
    columns: list[Column]
    round: Round
    show_slurs: bool

    @property
    def is_calibrated(self) -> bool:
        source = self.calibration.basis.source if self.calibration else None
        return bool(source and source.text == self.item.source)

    @property
    def shows_models(self) -> bool:
        return self.round.shows_models and bool(self.columns)

    @property
    def with_attention(self) -> Column | None:
        return next((column for column in self.columns if column.prediction.attention), None)

    def shown(self, level: Fraction) -> Shown:
        record = Shown(rows=self.item.candidates, marks_visible=self.shows_models)
        if self.calibration:
            record["calibration"] = self.calibration.uid
        if self.shows_models:
            record["confidence"] = float(level)
            record["sets"] = {column.name: column.shown(self.item.candidates, level) for column in self.columns}
        return record
