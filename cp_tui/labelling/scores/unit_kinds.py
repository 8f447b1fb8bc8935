"""Sorting a frozen corpus's units by what is known of them, and by which sampled units can speak for them."""

from collections import Counter
from collections.abc import Callable, Container, Mapping
from functools import cache
from typing import NamedTuple

from scipy.stats import hypergeom

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import Settled
from cp_tui.study.labelling.standing import needs
from cp_tui.study.labelling.steps import Freeze

BEFORE_THE_CUT, AFTER_THE_CUT, APART = range(3)  # The sample says nothing of the units that stand apart.


class Judged(NamedTuple):
    """What people have settled. Of several identical rows, only the first is in `settled` and `early`."""

    settled: Mapping[int, Settled]
    repeats: Mapping[int, int]
    early: Container[int]  # the units that were settled before the freeze


class UnitKind(NamedTuple):
    """What some units have in common."""

    part: int
    given: Answer  # by the machine or the file
    settled: Answer | None  # It is None where nobody has settled it, and a skip only in the sample.
    sampled: bool = False  # It is, or a row that is identical to it.
    alike: int = 1  # how many identical rows share its answer, with itself
    weight: float = 1  # the odds against any of those being sampled

    @property
    def stratum(self) -> tuple[int, int]:
        """Texts that repeat about as often speak for each other, since a stock reply is unlike a text that is rare."""
        return self.part, self.alike.bit_length()


def kinds(freeze: Freeze, cut: int, judged: Judged, given: Callable[[int], Answer | None]) -> Counter[UnitKind]:
    """`given` takes a place in the frozen order. A unit for which it has nothing is left out."""
    firsts = [judged.repeats.get(unit, unit) for unit in freeze.suggestions.units]
    sampled, after_the_cut = {firsts[place] for place in freeze.sample}, set(firsts[cut:])
    # The sampled error at the cut ends the stretch before it, whose errors would be underestimated without it.
    after_the_cut -= sampled.intersection(firsts[cut : cut + 1])
    sizes = Counter(firsts[: freeze.pool])

    @cache
    def weight(alike: int) -> float:
        missed = float(hypergeom.pmf(0, freeze.pool, alike, len(freeze.sample)))
        return missed / (1 - missed) if freeze.sample else 1

    found = Counter[UnitKind]()
    for place, first in enumerate(firsts):
        said = given(place)
        if not said:
            continue
        own = judged.settled.get(first)
        answer = own.answer if own and not needs(freeze, own) else None
        is_skipped = answer is not None and answer.is_skip
        was_open = place < freeze.pool and (answer is None or first not in judged.early)
        if is_skipped:  # People skip hard units, so the sample says nothing of them.
            found[UnitKind(APART, said, None)] += 1
        elif not was_open:
            found[UnitKind(APART, said, answer)] += 1
        if was_open and (first in sampled or not is_skipped):
            part, alike = AFTER_THE_CUT if first in after_the_cut else BEFORE_THE_CUT, sizes[first]
            found[UnitKind(part, said, answer, first in sampled, alike, weight(alike))] += 1
    return found
