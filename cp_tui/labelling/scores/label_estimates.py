"""Estimates of what people would have said of a whole corpus, from the units that they judged and the sample.

Judged units are counted. The errors among the others are estimated from the sampled units of the same stratum. Without
duplicates, each count of errors has an exact hypergeometric interval. A figure that depends on several counts gets the
melded interval of Fay, Proschan and Brittain (2015), which holds for rare labels too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cp_tui.annotation.answers import Answer
from cp_tui.conformal.intervals import Interval
from cp_tui.labelling.scores.unit_kinds import APART, BEFORE_THE_CUT, UnitKind

_DRAWS, _TAILS = 4_000, (0.025, 0.975)
Estimate = tuple[float | None, Interval | None]
IsWrong = Callable[[Answer, Answer], bool]  # It takes the given answer, and the settled one.


class _Errors(NamedTuple):
    """Of some unjudged units, how many are wrong: as estimated, and in draws that err low and high."""

    units: int
    estimate: float
    low: np.ndarray
    high: np.ndarray


class _Stratum:
    """Units that the sample could reach in the same way.

    Some may have been judged without being sampled, as after a merge. They were not chosen at random, so the sample
    estimates the errors among all that it missed, and theirs are then taken off.
    """

    def __init__(self, counts: Mapping[UnitKind, int], generator: np.random.Generator) -> None:
        self._counts, self._generator = counts, generator
        missed = sum(count for it, count in counts.items() if not it.sampled)
        stood_for = sum(count * it.weight for it, count in counts.items() if it.sampled)
        self._scale = missed / stood_for if stood_for else 0

    def _stands_for(self, it: UnitKind) -> float:
        """What these judged units add to the estimated number of unjudged ones that are like them."""
        return self._counts[it] * (self._scale * it.weight if it.sampled else -1)

    def errors(self, among: Callable[[Answer], bool], is_wrong: IsWrong) -> _Errors:
        """A skip in the sample counts as wrong for the high draws, and as right for the low ones.

        The draws add one more sampled text of the greatest weight, which is right for the low ones and else wrong.
        """
        own = [it for it in self._counts if among(it.given)]
        units = sum(self._counts[it] for it in own if not it.settled)
        if not units:
            return _Errors(0, 0, _nothing(), _nothing())
        skipped = {it for it in own if it.settled and it.settled.is_skip}
        wrong = [it for it in own if it.settled and it not in skipped and is_wrong(it.given, it.settled)]
        right = [it for it in own if it.settled and it not in skipped and not is_wrong(it.given, it.settled)]
        of_wrong, of_skipped, of_right = map(self._drawn_weight, (wrong, skipped, right))
        one_more = max(it.alike * it.weight for it in own) * self._generator.exponential(size=_DRAWS)
        total = of_wrong + of_skipped + of_right + one_more
        rates = (of_wrong / total, 1 - of_right / total)

        known = sum(self._counts[it] for it in wrong if not it.sampled)
        low, high = (np.clip(self._drawn_errors(own, rate) - known, 0, units) for rate in rates)
        return _Errors(units, min(max(sum(map(self._stands_for, wrong)), 0), units), low, high)

    def _drawn_weight(self, chosen: Iterable[UnitKind]) -> np.ndarray:
        """Draws of the weight of the sampled ones. With equal weights, the share of such draws has a beta law."""
        texts: dict[float, float] = defaultdict(float)
        for it in chosen:
            if it.sampled:
                texts[it.alike * it.weight] += self._counts[it] / it.alike
        return sum((weight * self._generator.gamma(count, size=_DRAWS) for weight, count in texts.items()), _nothing())

    def _drawn_errors(self, chosen: Iterable[UnitKind], rate: np.ndarray) -> np.ndarray:
        """Draws of the wrong rows among those that the sample missed. Identical rows are wrong together."""
        rows = Counter[int]()
        for it in chosen:
            if not it.sampled:
                rows[it.alike] += self._counts[it]
        drawn = (alike * self._generator.binomial(math.ceil(count / alike), rate) for alike, count in rows.items())
        return sum(drawn, _nothing())

    def confusions(self) -> Counter[tuple[Answer, Answer]]:
        """The estimated number of unjudged units for each given answer and true one."""
        found, mistaken = Counter[tuple[Answer, Answer]](), defaultdict[tuple[Answer, Answer], float](float)
        for it, count in self._counts.items():
            if not it.settled:
                found[it.given, it.given] += count
            elif not it.settled.is_skip and it.settled != it.given:
                mistaken[it.given, it.settled] += self._stands_for(it)
        for (given, true), estimate in mistaken.items():
            moved = min(max(round(estimate), 0), found[given, given])
            found.update({(given, true): moved, (given, given): -moved})
        return found


def _nothing() -> np.ndarray:
    return np.zeros(_DRAWS)


class Estimator:
    """With `corrected`, judged units count as having their settled answers, as they do in an export."""

    def __init__(self, counts: Mapping[UnitKind, int], corrected: bool) -> None:
        self._counts, generator = counts, np.random.default_rng(0)
        judged = ((it, count) for it, count in counts.items() if it.settled and not it.settled.is_skip)
        self._judged = [
            (it.settled if corrected else it.given, it.settled, count) for it, count in judged if it.settled
        ]
        self.units = sum(count for it, count in counts.items() if not (it.settled and it.settled.is_skip))
        strata: dict[tuple[int, int], dict[UnitKind, int]] = defaultdict(dict)
        for it, count in counts.items():
            if it.part != APART or not it.settled:
                strata[it.stratum][it] = count
        self._strata = [_Stratum(each, generator) for each in strata.values()]

    @property
    def before_the_cut(self) -> tuple[int, int]:
        """The units there that nobody judged, and the distinct sampled ones that speak for them."""
        there = [(it, count) for it, count in self._counts.items() if it.part == BEFORE_THE_CUT]
        sampled = sum(count / it.alike for it, count in there if it.sampled)
        return sum(count for it, count in there if not it.settled), round(sampled)

    def _errors(self, among: Callable[[Answer], bool], is_wrong: IsWrong) -> _Errors:
        found = [_Errors(0, 0, _nothing(), _nothing()), *(each.errors(among, is_wrong) for each in self._strata)]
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
        for stratum in self._strata:
            found.update(stratum.confusions())
        return +found


def _melded(
    figure: Callable, best: Iterable[float], lowest: Iterable[np.ndarray], highest: Iterable[np.ndarray]
) -> Estimate:
    estimate = float(figure(*best))
    low, high = (
        float(np.quantile(figure(*draws), tail)) for draws, tail in zip((lowest, highest), _TAILS, strict=True)
    )
    return estimate, (min(low, estimate), max(high, estimate))
