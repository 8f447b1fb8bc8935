"""An item with everything that the screen shows beside it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from cp_tui import levels
from cp_tui.study.calibrations import Thresholds, Version
from cp_tui.study.items import Item
from cp_tui.study.predictions import Prediction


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

    def size(self, level: Fraction) -> float:
        return self.prediction.size(self.thresholds.by_level[level])

    def members(self, level: Fraction) -> list[str]:
        """As much of the set as the study stores, best first."""
        return [label for label in self.prediction.labels if self.holds(label, level)]

    def why(self, level: Fraction) -> str:
        """The reason for an empty or an "everything" set."""
        size, items = self.size(level), self.thresholds.items
        if size == 0:
            return "no answer is likely enough"
        if not math.isinf(size):
            return ""
        if items < levels.items_needed(level):
            return f"{levels.percent(level)} needs {levels.items_needed(level)} judged items, not {items}"
        return "too many answers are beyond this model"


@dataclass
class Card:
    item: Item
    calibration: Version
    columns: list[Column]
    hidden: bool

    @property
    def attention(self) -> tuple[str, list[float]] | None:
        return next(((c.name, c.prediction.attention) for c in self.columns if c.prediction.attention), None)

    def shown(self, level: Fraction) -> dict[str, Any]:
        """The record of what was on screen."""
        rows = self.item.candidates
        record = {"rows": rows, "calibration": self.calibration.uid, "marks_visible": not self.hidden}
        if self.hidden:
            return record
        sets = {
            column.name: {
                "size": column.size(level) if math.isfinite(column.size(level)) else None,
                "in_set": [int(column.holds(row, level)) for row in rows],
                "probability": [round(column.probability(row), 3) for row in rows],
            }
            for column in self.columns
        }
        return record | {"confidence": float(level), "sets": sets}
