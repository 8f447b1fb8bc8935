"""Estimates of what people would have said of a whole corpus, from the units that they judged and the sample.

Judged units are counted. The errors among the others are estimated from the sampled units on the same side of the
cut. Each count of errors has an exact hypergeometric interval, and a figure that depends on several of them gets the
melded interval of Fay, Proschan and Brittain (2015), which holds for rare labels too.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import PILOT, Settled
from cp_tui.conformal.intervals import Interval
from cp_tui.study.labelling.standing import Standing, needs
from cp_tui.study.labelling.steps import Freeze

BEFORE_THE_CUT, AFTER_THE_CUT, UNSAMPLED = range(3)
_DRAWS, _TAILS = 4_000, (0.025, 0.975)
Estimate = tuple[float | None, Interval | None]


class UnitKind(NamedTuple):
    """What some units have in common."""

    part: int
    given: Answer  # by the machine or the file
    settled: Answer | None  # It is None where nobody has settled it, and a skip only in the sample.
    sampled: bool


def kinds(
    freeze: Freeze, now: Standing, settled: Mapping[int, Settled], given: Callable[[int], Answer | None]
) -> Counter[UnitKind]:
    """`given` takes a place in the frozen order. A unit for which it has nothing is left out."""
    found, sample = Counter[UnitKind](), set(freeze.sample)
    for place, unit in enumerate(freeze.suggestions.units):
        if not (said := given(place)):
            continue
        part = UNSAMPLED if place >= freeze.pool else BEFORE_THE_CUT if place < now.cut else AFTER_THE_CUT
        own = each if (each := settled.get(unit)) and not needs(freeze, each) else None
        if own and own.answer.is_skip:  # People skip hard units, so the sample says nothing of them.
            found[UnitKind(UNSAMPLED, said, None, False)] += 1
            found[UnitKind(part, said, own.answer, True)] += place in sample
        else:
            is_new = own and place in sample and (freeze.overlap == 1 or own.by.stage != PILOT)
            found[UnitKind(part, said, own and own.answer, bool(is_new))] += 1
    return +found


class _Errors(NamedTuple):
    """Of some unjudged units, how many are wrong: as estimated, and in draws that err low and high."""

    units: int
    estimate: float
    low: np.ndarray
    high: np.ndarray


class Estimator:
    """With `corrected`, judged units count as having their settled answers, as they do in an export."""

    def __init__(self, counts: Mapping[UnitKind, int], corrected: bool) -> None:
        self._counts, self._generator = counts, np.random.default_rng(0)
        judged = ((it, count) for it, count in counts.items() if it.settled and not it.settled.is_skip)
        self._judged = [
            (it.settled if corrected else it.given, it.settled, count) for it, count in judged if it.settled
        ]
        self.units = sum(count for it, count in counts.items() if not (it.settled and it.settled.is_skip))
        self._weights = {
            part: self._count(part, lambda it: not it.settled) / max(1, self._count(part, lambda it: it.sampled))
            for part in (BEFORE_THE_CUT, AFTER_THE_CUT, UNSAMPLED)
        }

    @property
    def before_the_cut(self) -> tuple[int, int]:
        """The units there that nobody judged, and those that were sampled."""
        return self._count(BEFORE_THE_CUT, lambda it: not it.settled), self._count(
            BEFORE_THE_CUT, lambda it: it.sampled
        )

    def _count(self, part: int, wanted: Callable[[UnitKind], object]) -> int:
        return sum(count for it, count in self._counts.items() if it.part == part and wanted(it))

    def _drawn(self, units: int, wrong: int, right: int) -> np.ndarray:
        if not wrong or not right:
            return np.full(_DRAWS, units if wrong else 0)
        return self._generator.binomial(units, self._generator.beta(wrong, right, _DRAWS))

    def _errors(self, among: Callable[[Answer], bool], is_wrong: Callable[[Answer, Answer], bool]) -> _Errors:
        """A skip in the sample counts as wrong for the high draws, and as right for the low ones."""
        found = []
        for part, weight in self._weights.items():
            own = [(it, count) for it, count in self._counts.items() if it.part == part and among(it.given)]
            units = sum(count for it, count in own if not it.settled)
            sampled = [(it.given, it.settled, count) for it, count in own if it.sampled and it.settled]
            size, skips = sum(it[2] for it in sampled), sum(count for _, it, count in sampled if it.is_skip)
            wrong = sum(count for given, it, count in sampled if not it.is_skip and is_wrong(given, it))
            low, high = (
                self._drawn(units, wrong, size - wrong + 1),
                self._drawn(units, wrong + skips + 1, size - wrong - skips),
            )
            found.append((units, min(units, weight * wrong), low, high))
        totals: list[Any] = list(map(sum, zip(*found, strict=True)))
        return _Errors(*totals)

    def accuracy(self) -> Estimate:
        errors = self._errors(lambda _: True, Answer.__ne__)
        right = errors.units + sum(count for given, settled, count in self._judged if given == settled)
        return _melded(lambda wrong: (right - wrong) / self.units, (errors.estimate,), (errors.high,), (errors.low,))

    def counted(self, label: str) -> int:
        """The units that are given the label."""
        unjudged = sum(count for it, count in self._counts.items() if not it.settled and label in it.given.labels)
        return unjudged + sum(count for given, _, count in self._judged if label in given.labels)

    def of_label(self, label: str) -> tuple[Estimate, Estimate, Estimate]:
        """Its true share, and the precision and the recall with which it is given."""
        false = self._errors(lambda given: label in given.labels, lambda _, settled: label not in settled.labels)
        missed = self._errors(lambda given: label not in given.labels, lambda _, settled: label in settled.labels)
        true = [(label in given.labels, count) for given, settled, count in self._judged if label in settled.labels]
        hits, lost = (
            false.units + sum(count for hit, count in true if hit),
            sum(count for hit, count in true if not hit),
        )
        best, given = (false.estimate, missed.estimate), self.counted(label)

        def recall(false: np.ndarray, missed: np.ndarray) -> np.ndarray:
            return (hits - false) / np.maximum(hits - false + lost + missed, 1e-9)

        return (
            _melded(
                lambda a, b: (hits - a + lost + b) / self.units,
                best,
                (false.high, missed.low),
                (false.low, missed.high),
            ),
            _melded(lambda a: (hits - a) / given, best[:1], (false.high,), (false.low,)) if given else (None, None),
            _melded(recall, best, (false.high, missed.high), (false.low, missed.low))
            if hits + lost + best[1]
            else (None, None),
        )

    def confusions(self) -> Counter[tuple[Answer, Answer]]:
        """The estimated number of units for each given answer and true one."""
        found: Counter[tuple[Answer, Answer]] = Counter()
        for given, settled, count in self._judged:
            found[given, settled] += count
        for it, count in self._counts.items():
            if not it.settled:
                found[it.given, it.given] += count
            elif it.sampled and not it.settled.is_skip and it.settled != it.given:
                moved = round(self._weights[it.part] * count)
                found.update({(it.given, it.settled): moved, (it.given, it.given): -moved})
        return +found


def _melded(
    figure: Callable, best: Iterable[float], lowest: Iterable[np.ndarray], highest: Iterable[np.ndarray]
) -> Estimate:
    estimate = float(figure(*best))
    low, high = (
        float(np.quantile(figure(*draws), tail)) for draws, tail in zip((lowest, highest), _TAILS, strict=True)
    )
    return estimate, (min(low, estimate), max(high, estimate))
