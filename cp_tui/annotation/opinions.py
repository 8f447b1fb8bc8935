"""Opinions, and how the several that a unit may have become its one settled answer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from cp_tui.annotation.answers import FLAGGED, Answer, SeveralLabels

SIMULATED = ("(simulated)", "(simulated 2)", "(simulated 3)")  # who gives a unit's first, second and third opinion
PILOT, LEARNING, SAMPLING, CHECKING, REVIEW = "pilot", "learning", "sampling", "checking", "review"
SECOND_LOOK = "second look"  # A unit is asked about again while learning, since the labels have changed.
KEPT = "kept"  # It came from a file. That may be after the freeze too, but it is then no skip.
BEFORE_THE_FREEZE = (KEPT, PILOT, LEARNING, SECOND_LOOK)
STAGES = (*BEFORE_THE_FREEZE, SAMPLING, CHECKING, REVIEW)

Offered = Mapping[str, float | None]  # the candidates in order, each with its probability if that was shown


@dataclass(slots=True)
class Opinion:
    """As much of a judgment as it takes to settle its unit."""

    annotator: str
    answer: Answer
    stage: str = ""  # in which it was asked for
    created_at: str = ""
    uid: str = ""
    edit: bool = False  # It changes an earlier answer, as a review always does.
    suggested: bool = False  # The model's choice, or its doubt of an earlier answer, was in view.
    additions: int = 0  # how many labels had been added to the list that they chose from
    as_given: Answer | None = None  # if a merge of labels has changed it since
    rejected: frozenset[str] | None = None  # Where a unit has one answer this is None, since all others are rejected.

    def rejects(self, label: str) -> bool:
        if self.rejected is not None:
            return label in self.rejected
        return not self.answer.is_skip and label not in self.answer.labels

    def contradicts(self, other: "Opinion") -> bool:
        if self.answer.marks_text and other.answer.marks_text:
            return self.answer != other.answer
        return any(map(self.rejects, other.answer.labels))


class Settled(NamedTuple):
    answer: Answer
    by: Opinion  # the one that weighs most
    opinions: list[Opinion]  # each annotator's latest
    disputed: bool = False  # People differ, and no review has decided since.
    flagged: bool = False  # Someone flagged the unit, and no review has looked since.
    needs: int = 0  # how many more opinions it takes at least
    predates_a_label: bool = False  # Nobody has answered since a label was added, so the answer settles nothing.

    @property
    def is_reviewed(self) -> bool:
        return self.by.stage == REVIEW

    @property
    def reason_to_review(self) -> str:
        if self.disputed:
            return "Annotators disagree, and it was flagged." if self.flagged else "Annotators disagree."
        return "Flagged as broken or offensive." if self.flagged else ""


def _weight(opinion: Opinion) -> tuple[bool, bool, bool]:
    """A skip from the learning stage weighs least, since that unit is asked about again."""
    if opinion.answer.is_skip:
        return False, False, opinion.stage not in BEFORE_THE_FREEZE
    return True, opinion.stage == REVIEW, opinion.annotator not in SIMULATED


def settle(history: Iterable[Opinion]) -> Settled:
    """From a unit's opinions, the oldest first.

    A review outweighs any annotator, a person outweighs a simulation, and any answer outweighs a skip. Among equals
    the latest stands, or in a pilot the commonest. Where several labels can fit and nobody contradicts anyone, all
    that were accepted stand.
    """
    latest: dict[str | None, Opinion] = {}
    for opinion in history:
        whose = None if opinion.stage == REVIEW else opinion.annotator
        latest.pop(whose, None)
        latest[whose] = opinion
    in_order = list(latest.values())
    if len(in_order) == 1 and None not in latest:  # Nearly every unit of a large corpus has only one.
        return Settled(opinion.answer, opinion, in_order, False, opinion.answer.outcome == FLAGGED.outcome)

    votes = Counter(each.answer for each in in_order if each.stage == PILOT)
    by, review = max(reversed(in_order), key=lambda each: (_weight(each), votes[each.answer])), latest.pop(None, None)
    unreviewed = in_order[in_order.index(review) + 1 :] if review else in_order
    pairs = [(each, review) for each in unreviewed] if review else permutations(in_order, 2)
    disputed = any(one.contradicts(other) for one, other in pairs)
    accepted = SeveralLabels(label for each in in_order for label in each.answer.labels)
    answer = by.answer if review or disputed or len(accepted.labels) == len(by.answer.labels) else accepted
    return Settled(answer, by, list(latest.values()), disputed, any(each.answer == FLAGGED for each in unreviewed))


def people_who_answered(history: Iterable[Opinion]) -> int:
    """From a unit's opinions, the oldest first. A reviewer counts, and someone whose last word is a skip does not."""
    latest = {each.annotator: each.answer for each in history}
    return sum(not answer.is_skip for answer in latest.values())
