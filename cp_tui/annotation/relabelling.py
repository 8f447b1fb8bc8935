"""What becomes of a unit's opinions when the labels change. The stored ones are never touched."""

from collections.abc import Callable, Iterable, Sequence, Sized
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


def best_informed(history: Sequence[Opinion], lacked: Callable[[int], Sized]) -> list[Opinion]:
    """An answer that was chosen from a shorter list gives way to one from a longer, whichever was given first."""
    least = min(len(lacked(each.additions)) for each in [it for it in history if not it.answer.is_skip] or history)
    return [each for each in history if len(lacked(each.additions)) <= least]
