"""An item with everything that the screen shows beside it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from cp_tui import levels
from cp_tui.study.rounds.calibrations import Thresholds, Version
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Shown, ShownSet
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
        """Of the levels whose sets hold it, that with the smallest set: the lowest, or for `clean` the highest."""
        by_level = self.thresholds.by_level
        shrinking = by_level[levels.GRID[0]] > by_level[levels.GRID[-1]]
        return next((level for level in levels.GRID[:: -1 if shrinking else 1] if self.holds(label, level)), None)

    def size(self, level: Fraction) -> float:
        return self.prediction.size(self.thresholds.by_level[level])

    def members(self, level: Fraction) -> list[str]:
        """As much of the set as the study stores, best first."""
        return [label for label in self.prediction.labels if self.holds(label, level)]

    def why(self, level: Fraction) -> str:
        """The reason for an empty or an "everything" set."""
        size, items = self.size(level), self.thresholds.items
        if size != 0 and not math.isinf(size):
            return ""
        if items < levels.items_needed(level):
            return f"{levels.percent(level)} needs {levels.items_needed(level)} judged items, not {items}"
        return "too many answers are beyond this model" if size else "no answer is likely enough"

    def shown(self, rows: list[str], level: Fraction) -> ShownSet:
        size = self.size(level)
        return ShownSet(
            size=size if math.isfinite(size) else None,
            in_set=[int(self.holds(row, level)) for row in rows],
            probability=[round(self.probability(row), 3) for row in rows],
        )


class Attention(NamedTuple):
    model: str
    weights: list[float]  # by token


@dataclass
class Card:
    item: Item
    calibration: Version
    columns: list[Column]
    round: Round
    show_slurs: bool

    @property
    def hidden(self) -> bool:
        return not self.round.shows_models

    @property
    def attention(self) -> Attention | None:
        return next((Attention(c.name, c.prediction.attention) for c in self.columns if c.prediction.attention), None)

    def shown(self, level: Fraction) -> Shown:
        rows = self.item.candidates
        record = Shown(rows=rows, calibration=self.calibration.uid, marks_visible=not self.hidden)
        if not self.hidden:
            record["confidence"] = float(level)
            record["sets"] = {column.name: column.shown(rows, level) for column in self.columns}
        return record
