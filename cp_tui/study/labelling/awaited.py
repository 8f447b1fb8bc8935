"""Whom a labelling waits for, where two opinions are wanted."""

from collections.abc import Collection, Iterable, Sequence

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.text.display import counted


def in_words(answered_by: Iterable[Sequence[str]], people: Collection[str], noun: str) -> list[str]:
    """`answered_by` has the names of those who have answered each waiting unit."""
    given, sentences = list(answered_by), []
    for count, what in ((1, "a second opinion"), (2, "a third opinion")):
        if not (units := [names for names in given if len(names) == count]):
            continue
        barred = set(units[0]).intersection(*units).difference(SIMULATED)
        able = sorted(set(people) - barred - set(SIMULATED))
        who = " or ".join(able) or f"someone {f'other than {_both(barred)}' if barred else 'new'}"
        review = ", or for a decision in `cp-tui review`" * (count == 2)
        waits = f"{counted(len(units), noun)} {'waits' if len(units) == 1 else 'wait'}"
        sentences.append(f"{waits} for {what} from {who}{review}.")
    return sentences


def _both(names: Iterable[str]) -> str:
    return " and ".join(sorted(names))
