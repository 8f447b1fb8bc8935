"""The list of what has been answered, and searching it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cp_tui.annotation.answers import FLAGGED, Answer
from cp_tui.annotation.opinions import Opinion
from cp_tui.study.answering.notes import Note
from cp_tui.tasks.label_sets import LabelSet

ALL, SKIPPED, NOTED, FLAGGED_ONES, DOUBTED = VIEWS = ("all", "skipped", "noted", "flagged", "doubted")
# By an entry's subject, the model's probability for each label that was given, or for ""
Chances = Mapping[str, Mapping[str, float]]
_MOST_DOUBTED = 100
_TERM = re.compile(r'(?:(label|by|is):)?(?:"([^"]*)"?|(\S+))')


class Described(NamedTuple):
    key: str  # an item's uid, or a corpus's unit as the CSV export names it
    text: str  # on one line


class Entry(NamedTuple):
    subject: str  # what its judgments and notes are stored under
    key: str
    text: str
    answer: Answer | None  # their own, or in a review the settled one. It is None if it may not be seen.
    opinions: Sequence[Opinion]
    notes: Sequence[Note] = ()
    back: int = 0  # how many answers ago this person gave theirs

    def in_words(self, name_of: Callable[[str], str]) -> str:
        """The answer that stands, and then any others."""
        return " / ".join(answer.text(name_of) for answer in dict.fromkeys(self.answers)) or "(hidden)"

    @property
    def answers(self) -> list[Answer]:
        return [self.answer, *(each.answer for each in self.opinions)] if self.answer else []


class Finder:
    """Texts are held in memory, where a scan of a hundred thousand is quick and finds any part of any word."""

    def __init__(self, entries: Sequence[Entry], labels: LabelSet) -> None:
        self.entries = entries
        self._folded = [" ".join([each.text, *(note.text for note in each.notes)]).casefold() for each in entries]
        self._answers = [frozenset(label for answer in each.answers for label in answer.labels) for each in entries]
        self._names = {it: labels.name_of(it).casefold() for it in frozenset[str]().union(*set(self._answers))}
        self._people = {it.annotator: it.annotator.casefold() for each in entries for it in each.opinions}
        self._views: dict[str, Callable[[Entry], object]] = {
            SKIPPED: lambda each: (
                each.answer and (each.answer.is_skip or any(it.answer.is_skip for it in each.opinions))
            ),
            NOTED: lambda each: each.notes,
            FLAGGED_ONES: lambda each: (
                each.answer and any(it.answer.outcome == FLAGGED.outcome for it in each.opinions)
            ),
        }

    def find(self, query: str, view: str = ALL, chances: Chances | None = None) -> list[Entry]:
        """Every term must hold: some text, `label:NAME`, `by:NAME` or `is:VIEW`. The start of a name is enough."""
        found: Sequence[int] = range(len(self.entries))
        terms = [(field, quoted or bare) for field, quoted, bare in _TERM.findall(query.casefold())]
        for field, wanted in [*terms, ("is", view)]:
            found = self._narrowed(found, field, wanted)
        named = dict(terms)
        if "by" in named and "label" in named:  # Then it is that person's label which is meant.
            people, labels = _meant(self._people, named["by"]), _meant(self._names, named["label"])
            theirs = ((at, it) for at in found for it in self.entries[at].opinions if it.annotator in people)
            found = list({at: None for at, opinion in theirs if labels.intersection(opinion.answer.labels)})
        entries = [self.entries[number] for number in found]
        return _most_doubted(entries, chances or {}) if view == DOUBTED else entries

    def _narrowed(self, found: Sequence[int], field: str, wanted: str) -> Sequence[int]:
        entries, folded, answers = self.entries, self._folded, self._answers
        if field == "label":
            labels = _meant(self._names, wanted)
            return [number for number in found if not labels.isdisjoint(answers[number])]
        if field == "by":
            people = _meant(self._people, wanted)
            return [number for number in found if any(it.annotator in people for it in entries[number].opinions)]
        if field == "is":
            holds = next((test for name, test in self._views.items() if wanted and name.startswith(wanted)), None)
            return [number for number in found if holds(entries[number])] if holds else found
        return [number for number in found if wanted in folded[number] or wanted == entries[number].key]


def _meant(names: Mapping[str, str], wanted: str) -> set[str]:
    exact = {key for key, name in names.items() if name == wanted}
    return exact or {key for key, name in names.items() if name.startswith(wanted)}


def chance_of(entry: Entry, chances: Chances) -> float | None:
    known = chances.get(entry.subject, {})
    return min(
        (known[label] for label in ((entry.answer.labels or [""]) if entry.answer else ()) if label in known),
        default=None,
    )


def _most_doubted(entries: Sequence[Entry], chances: Chances) -> list[Entry]:
    scored = (
        (chance, number) for number, each in enumerate(entries) if (chance := chance_of(each, chances)) is not None
    )
    return [entries[number] for chance, number in sorted(scored)[:_MOST_DOUBTED] if chance < 0.5]
