"""What becomes of a unit's opinions when the labels change. The stored ones are never touched."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from cp_tui.annotation.opinions import REVIEW, SECOND_LOOK, Opinion


def still_standing(history: Iterable[Opinion], present: Callable[[str], str | None]) -> list[Opinion]:
    """The opinions that answer today's question, the oldest first and in today's labels.

    One with a removed label is void, with whatever its author said before. A second look replaces all earlier
    opinions, since they answered another question, unless it is a skip.
    """
    kept: list[Opinion] = []
    for opinion in history:
        answer, is_review = opinion.answer.relabelled(present), opinion.stage == REVIEW
        if answer is None:
            kept = [
                it
                for it in kept
                if (it.stage == REVIEW) != is_review or not is_review and it.annotator != opinion.annotator
            ]
            continue
        if opinion.stage == SECOND_LOOK and not (opinion.edit and any(each.stage == SECOND_LOOK for each in kept)):
            if answer.is_skip and kept:
                continue
            kept = []
        kept.append(opinion if answer is opinion.answer else replace(opinion, answer=answer, as_given=opinion.answer))
    return kept
