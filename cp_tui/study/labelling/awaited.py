"""Whom a labelling waits for, where two opinions are wanted."""

from collections.abc import Collection, Iterable, Sequence

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.text.display import counted


def in_words(answered_by: Iterable[Sequence[str]], people: Collection[str], noun: str) -> list[str]:
    """`answered_by` has the names of those who have answered each waiting unit."""
    given, sentences = list(answered_by), []
    for count, what in ((1, "a second opinion"), (2, "a decision between two answers")):
        if not (units := [names for names in given if len(names) == count]):
            continue
        barred = set(units[0]).intersection(*units)
        able = sorted(set(people) - barred - set(SIMULATED))
        who = f"from {' or '.join(able)}" if able else f"from someone other than {' and '.join(sorted(barred))}"
        review = ", or from anyone in `cp-tui review`" * (count == 2)
        sentences.append(
            f"{counted(len(units), noun)} {'waits' if len(units) == 1 else 'wait'} for {what} {who}{review}."
        )
    return sentences
