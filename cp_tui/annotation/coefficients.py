"""Coefficients of agreement on nominal answers, with 95% intervals. The screen uses them, so they need no NumPy."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from cp_tui.figures import Interval

_Z = 1.959964
Ratings = tuple[Hashable, ...]  # the answers about one unit, at least two
Units = Counter[Ratings]
Disagreement = Callable[[Units], tuple[float, float]]  # the share that is observed, and the share that chance gives


class Coefficient(NamedTuple):
    value: float | None  # None if everyone always gave the same answer, so that chance explains it all
    interval: Interval | None


def _differing_share(counts: Collection[Any]) -> Any:
    """The share of the pairs of answers that differ, from how often each was given."""
    size = sum(counts)
    return (size**2 - sum(count**2 for count in counts)) / (size * (size - 1))


def _observed(units: Units) -> float:
    return sum(_differing_share(Counter(each).values()) * count for each, count in units.items()) / units.total()


def _totals(units: Units, weight: Callable[[Ratings], float], part: slice = slice(None)) -> dict[Hashable, float]:
    totals: dict[Hashable, float] = defaultdict(float)
    for ratings, count in units.items():
        for answer in ratings[part]:
            totals[answer] += count * weight(ratings)
    return totals


def clashes(counts: Collection[int]) -> float:
    """What one unit adds to Krippendorff's observed disagreement, from how often each answer was given to it."""
    return _differing_share(counts) * sum(counts)


def krippendorff_from(totals: Collection[Any], all_clashes: Any) -> tuple[Any, Any]:
    """The observed and the expected disagreement, from each answer's total. Arrays work as well as numbers."""
    return all_clashes / sum(totals), _differing_share(totals)


def krippendorff(units: Units) -> tuple[float, float]:
    all_clashes = sum(clashes(Counter(ratings).values()) * count for ratings, count in units.items())
    return krippendorff_from(_totals(units, lambda _: 1).values(), all_clashes)


def fleiss(units: Units) -> tuple[float, float]:
    """Each unit weighs the same, however many people answered it."""
    totals = _totals(units, lambda ratings: 1 / len(ratings))
    return _observed(units), 1 - sum((count / units.total()) ** 2 for count in totals.values())


def cohen(units: Units) -> tuple[float, float]:
    """Each unit has the same two people's answers, in the same order."""
    first, second = (_totals(units, lambda _: 1, slice(side, side + 1)) for side in (0, 1))
    return _observed(units), 1 - sum(count * second[answer] for answer, count in first.items()) / units.total() ** 2


def wilson(share: float, count: float) -> Interval:
    spread = _Z * math.sqrt(share * (1 - share) / count + (_Z / count) ** 2 / 4)
    low, high = ((share + _Z**2 / count / 2 + side * spread) / (1 + _Z**2 / count) for side in (-1, 1))
    return max(0.0, low), min(1.0, high)


def observed_agreement(ratings: Sequence[Ratings]) -> tuple[float, Interval]:
    """The mean share of pairs who agree. With more than two people to a unit, its interval is on the wide side."""
    share = 1 - _observed(Counter(ratings))
    return share, wilson(share, len(ratings))


def coefficient(ratings: Iterable[Ratings], disagreement: Disagreement) -> Coefficient:
    """The interval covers the jackknife's and the one that follows from Wilson's for the observed disagreement.

    The first alone would shrink to a point when nobody has differed yet.
    """
    units = Counter(ratings)
    size, (observed, by_chance) = units.total(), disagreement(units)
    if by_chance < 1e-12:
        return Coefficient(None, None)
    value = 1 - observed / by_chance
    ends = [1 - each / by_chance for each in wilson(observed, size)]
    if size > 1:
        without = {each: disagreement(units - Counter([each])) for each in units}
        values = {each: 1 - seen / chance if chance > 1e-12 else 0.0 for each, (seen, chance) in without.items()}
        mean = sum(values[each] * count for each, count in units.items()) / size
        variance = sum((values[each] - mean) ** 2 * count for each, count in units.items()) * (size - 1) / size
        ends += [value + side * _Z * math.sqrt(variance) for side in (-1, 1)]
    return Coefficient(value, (max(-1.0, min(ends)), min(1.0, max(ends))))
