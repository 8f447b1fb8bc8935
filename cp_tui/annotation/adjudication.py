"""Settling a unit by two blind opinions, and by a third person or a review where those differ."""

from collections.abc import Iterable

from cp_tui.annotation.answers import FLAGGED, Answer
from cp_tui.annotation.opinions import PILOT, REVIEW, Opinion, Settled


def are_alike(one: Answer, other: Answer) -> bool:
    """A skip counts as an answer like any other, whether or not it is flagged."""
    return one == other or (one.is_skip and other.is_skip)


def adjudicate(history: Iterable[Opinion]) -> Settled:
    """From a unit's opinions, the oldest first. Until `needs` is 0, the answer is only the first that was given.

    People keep their places when they change their answers, and a change that contradicts a review undoes it.
    """
    by_name: dict[str, Opinion] = {}
    review = None
    for opinion in history:
        if opinion.stage == REVIEW:
            review = opinion
            continue
        by_name[opinion.annotator] = opinion
        if review and opinion.edit and opinion.answer != review.answer:
            review = None
    given = list(by_name.values())
    if review:
        return Settled(review.answer, review, given)

    flagged, differ = any(each.answer == FLAGGED for each in given), len(given) > 1 and not _agree(*given[:2])
    if len(given) > 2 and given[2].stage != PILOT:  # A merge of two labels does not undo what a third opinion decided.
        differ = differ or not are_alike(*(each.as_given or each.answer for each in given[:2]))
    if len(given) < 2 + differ:
        first = next((each for each in given if not each.answer.is_skip), given[0])
        return Settled(first.answer, first, given, differ, flagged, needs=1)
    by = given[2 if differ else 0]
    lacks_a_majority = 2 * sum(_agree(each, by) for each in given) <= len(given)
    return Settled(by.answer, by, given, lacks_a_majority, flagged)


def _agree(one: Opinion, other: Opinion) -> bool:
    return are_alike(one.answer, other.answer)
