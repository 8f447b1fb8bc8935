"""Whom a labelling waits for, where two opinions are wanted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.study.judgments import exposures
from cp_tui.study.judgments.record import item_of
from cp_tui.study.storage.file import Study
from cp_tui.text.display import counted

_WANTED = {1: "a second opinion", 2: "a third opinion"}  # by the number of opinions so far


def annotators(study: Study) -> list[str]:
    """Those who may be waited for. Someone who has only reviewed owes no opinions."""
    sql = "SELECT DISTINCT annotator FROM judgments WHERE unit NOT NULL AND edit = 0 AND annotator NOT IN excluded"
    return study.column(sql)


def who_has_seen(study: Study, units: Iterable[int]) -> list[list[str]]:
    """For each unit, the people who have seen its answers in a review, and so will not be asked about it."""
    names = exposures.names_by_item(study)
    return [names.get(item_of(unit), []) for unit in units]


def in_words(
    answered_by: Iterable[Sequence[str]], people: Collection[str], noun: str, seen_by: Iterable[Sequence[str]] = ()
) -> list[str]:
    """`answered_by` has the names of those who have answered each waiting unit, and `seen_by` is in the same order."""
    real_people = set(people) - set(SIMULATED)
    groups: dict[tuple[int, bool], list[set[str]]] = defaultdict(list)
    for answered, seen in zip_longest(answered_by, seen_by, fillvalue=()):
        barred = {*answered, *seen} - set(SIMULATED)
        needs_a_newcomer = real_people <= barred
        if len(answered) in _WANTED:
            groups[len(answered), needs_a_newcomer].append(barred)
    return [_sentence(given, barred, real_people, noun) for (given, _), barred in sorted(groups.items())]


def _sentence(given: int, barred: Sequence[set[str]], people: set[str], noun: str) -> str:
    """`barred` has, for each of some units with so many opinions, the people who may not give the next."""
    barred_from_all = set.intersection(*barred)
    able = people - barred_from_all
    if able:
        who = " or ".join(sorted(able))
    elif barred_from_all:
        who = f"someone other than {' and '.join(sorted(barred_from_all))}"
    else:
        who = "someone new"
    waits = f"{counted(len(barred), noun)} {'waits' if len(barred) == 1 else 'wait'}"
    review = ", or for a decision in `cp-tui review`" if given == 2 else ""
    return f"{waits} for {_WANTED[given]} from {who}{review}."
