"""Thresholds and p-values from calibration scores."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cp_tui.conformal.groups import (
    DIFFICULTY,
    FIFTHS,
    UNGROUPED,
    Grouping,
    Held,
    cell_name,
    edges_of_fifths,
    joined_grades,
    place_and_grade,
)
from cp_tui.conformal.intervals import RESAMPLES, resampling_weights
from cp_tui.levels import GRID, items_needed, percent

# Weights are summed in whole units, so three thirds make exactly one item and ranks are exact.
_UNITS = 10**8
_FEWEST_IN_A_FIFTH = 20  # The share of fewer items says too little to be shown.
BEST, GROUP, PLACE_OF = "best", "group", "place"


class Calibration:
    """Calibration scores whose weights add up to one for each item. With no weights, each score is an item.

    `sentences` numbers each score's sentence from 0, for resampling. Without it, each score is a sentence.
    `facts` has other columns about each score's item, such as its BEST score and its GROUP.
    """

    def __init__(
        self,
        scores: ArrayLike,
        weights: ArrayLike | None = None,
        sentences: ArrayLike | None = None,
        facts: Mapping[str, ArrayLike] | None = None,
        grouping: Grouping = UNGROUPED,
    ) -> None:
        unsorted = np.asarray(scores, dtype=np.float64).ravel()
        if np.isnan(unsorted).any():
            raise ValueError("A calibration score is NaN.")
        order = np.argsort(unsorted, kind="stable")
        self._with_infinity = np.append(unsorted[order], np.inf)
        self.scores = self._with_infinity[:-1]
        self.weights = np.ones(len(order)) if weights is None else np.asarray(weights, dtype=np.float64).ravel()[order]
        self.sentences = order if sentences is None else np.asarray(sentences, dtype=np.int64)[order]
        self.facts = {name: np.asarray(values)[order] for name, values in (facts or {}).items()}
        self.grouping = grouping
        self._groups: dict[str, Calibration] = {}
        totals = np.concatenate([[0], np.cumsum(self.weights, dtype=np.longdouble)])
        self._weight_below = np.rint(totals * _UNITS).astype(np.int64)
        self.items = round(float(totals[-1]))

    def only(self, chosen: np.ndarray) -> "Calibration":
        """Return the calibration on the scores that the mask `chosen` selects, which must make up whole items."""
        facts = {name: values[chosen] for name, values in self.facts.items()}
        return type(self)(self.scores[chosen], self.weights[chosen], self.sentences[chosen], facts, self.grouping)

    def of(self, group: str) -> "Calibration":
        """The calibration for one group's items. Without a grouping, all items are in every group."""
        if self.grouping.by and group not in self._groups:
            self._groups[group] = self.only(np.isin(self.facts[GROUP], self.joined(group)))
        return self._groups.get(group, self)

    def joined(self, group: str) -> list[str]:
        """The groups whose items calibrate this one. Only a place's small grades of difficulty have company."""
        place, grade = place_and_grade(group)
        if not self.grouping.within_places or grade not in FIFTHS:
            return [group]
        cells = [cell_name(place, each) for each in FIFTHS]
        counts = [round(self._items_by_group.get(cell, 0.0), 6) for cell in cells]
        return [cells[each] for each in joined_grades(counts, FIFTHS.index(grade))]

    def title_of(self, group: str) -> str:
        """Names a group together with those that it is joined to."""
        first, *others = self.joined(group)
        return f"{first} to {place_and_grade(others[-1])[1]}" if others else first

    @cached_property
    def _items_by_group(self) -> dict[str, float]:
        names, numbers = np.unique(self.facts[GROUP], return_inverse=True)
        return dict(zip(names.tolist(), np.bincount(numbers, self.weights).tolist(), strict=True))

    @property
    def groups(self) -> dict[str, "Calibration"]:
        """The groups that have items, of their own or by joining. With no grouping there is one, with no name."""
        names = list(self._items_by_group) if self.grouping.by else [""]
        if self.grouping.within_places:
            places = dict.fromkeys(place_and_grade(name)[0] for name in names)
            names = [cell_name(place, grade) for place in places for grade in FIFTHS]
        return {name: self.of(name) for name in names}

    def every_threshold(self, levels: Sequence[Fraction] = GRID) -> set[float]:
        return {group.threshold(level) for group in self.groups.values() for level in levels}

    def _position(self, level: Fraction) -> int:
        return int(np.searchsorted(self._weight_below, math.ceil((self.items + 1) * level * _UNITS))) - 1

    def threshold(self, level: Fraction) -> float:
        """The largest score in a set. Infinity means "everything", and minus infinity nothing."""
        return float(self._thresholds_at(self._position(level)))

    def held(self, level: Fraction) -> Held | None:
        """None where it is unknown, or where each difficulty has a threshold of its own and so keeps the level.

        Each item is tested against the threshold that the others give. Where an item has several scores, its own
        lower ones count against it, which errs on the low side.
        """
        if BEST not in self.facts or self.grouping.by == DIFFICULTY or self.items < _FEWEST_IN_A_FIFTH * len(FIFTHS):
            return None
        edges, fifths = self._fifths
        lower = self._weight_below[np.searchsorted(self.scores, self.scores)]
        met = lower < math.ceil(self.items * level * _UNITS)
        totals, held = (np.bincount(fifths, weights, len(FIFTHS)) for weights in (self.weights, self.weights * met))
        return Held(edges, (held / totals).round(3).tolist()) if totals.all() else None

    @cached_property
    def _fifths(self) -> tuple[list[float], np.ndarray]:
        edges = edges_of_fifths(self.facts[BEST].tolist())
        return edges, np.searchsorted(edges, self.facts[BEST])

    def _thresholds_at(self, positions: ArrayLike) -> np.ndarray:
        """Return the thresholds at these positions of `scores`. The position just past the end gives infinity."""
        return self._with_infinity[np.asarray(positions)]

    def resampled_thresholds(self, levels: Sequence[Fraction]) -> np.ndarray:
        """Return a [level, resample] table of the thresholds that other samples of as many sentences might give."""
        if not self.items:
            return self._thresholds_at(np.zeros((len(levels), RESAMPLES), dtype=int))
        shares = np.array([float((self.items + 1) * level / self.items) for level in levels]) * (1 - 1e-12)
        positions = []
        for chunk in resampling_weights(int(self.sentences.max()) + 1, "calibration"):
            for by_sentence in chunk:
                totals = np.cumsum(by_sentence[self.sentences] * self.weights)
                positions.append(np.searchsorted(totals, shares * totals[-1]))
        return self._thresholds_at(np.array(positions).T)

    def grid(self) -> dict[Fraction, float]:
        """The threshold at each level that the screen offers."""
        return {level: self.threshold(level) for level in GRID}

    def p_values(self, scores: ArrayLike) -> np.ndarray:
        total = (self.items + 1) * _UNITS
        return (total - self._weight_below[self.scores.searchsorted(np.asarray(scores))]) / total

    def trivial_sets(self, levels: Sequence[Fraction]) -> Iterator[str]:
        """Explain uninformative sets. A group is named only at the lowest level that gives them."""
        by = self.grouping.kind
        left = {self.title_of(name): self.of(name) for name in (FIFTHS if by == DIFFICULTY else self.groups)}
        for level in sorted(levels):
            reasons = {title: why for title, group in left.items() if (why := group.why_trivial(level))}
            if reasons:
                left = {title: group for title, group in left.items() if title not in reasons}
                first, why = next(iter(reasons.items()))
                which = f" for {self.grouping.named(reasons)}" if by else ""
                example = f"for {first}, " if len(reasons) > 1 else ""
                yield f"sets at {percent(level)} and above are uninformative{which}: {example}{why}"

    def why_trivial(self, level: Fraction) -> str | None:
        """Explain why only an uninformative set reaches `level`, or return None if an informative one does."""
        highest = Fraction(int(self._weight_below[np.searchsorted(self.scores, np.inf)]), (self.items + 1) * _UNITS)
        if level <= highest:
            return None
        best = Fraction(math.floor(highest * 1000), 1000)
        reach = f"the highest level within reach is {percent(best)}" if best else "no level is within reach"
        if self.items < items_needed(level):
            return f"{percent(level)} needs {items_needed(level):,} calibration items and has {self.items:,}; {reach}"
        share = self.weights[np.isposinf(self.scores)].sum() / self.items
        return f"{share:.1%} of calibration items have no answer, or none that the model can produce; {reach}"


class ExcludingCalibration(Calibration):
    """This calibrates sets that must keep labels out. An item scores minus the score of the best such label.

    A set is every label that scores strictly less, so it shrinks as the level rises.
    """

    def _thresholds_at(self, positions: ArrayLike) -> np.ndarray:
        bounds = -super()._thresholds_at(positions)
        return np.where(np.isinf(bounds), bounds, np.nextafter(bounds, -np.inf))

    def p_values(self, scores: ArrayLike) -> np.ndarray:
        """Each tests "this label or a likelier one should be out". A set holds the labels with p <= 1 - level."""
        return super().p_values(-np.asarray(scores, dtype=np.float64))


def calibration_type(excluding: bool) -> type[Calibration]:
    return ExcludingCalibration if excluding else Calibration
