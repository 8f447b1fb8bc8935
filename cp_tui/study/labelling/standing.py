"""Where a frozen labelling stands: the sample's errors, the cut, and what people have still to judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cp_tui.annotation.opinions import BEFORE_THE_FREEZE, CHECKING, SAMPLING, Settled
from cp_tui.study.labelling.steps import NO_SAMPLE, Freeze

FINISHED = "finished"


@dataclass(frozen=True)
class Standing:
    stage: str
    unanswered: list[int]  # of this stage, as places in the frozen order
    sampled_errors: int = 0  # skips among them
    cut: int = 0
    skipped: Sequence[int] = ()  # places from the cut on. Each keeps its frozen label, and may be wrong.


def needs(freeze: Freeze, settled: Settled | None) -> int:
    """How many more opinions it takes at least to settle a unit. One person's skip before the freeze is asked again."""
    if not settled:
        return freeze.overlap
    if freeze.overlap > 1 or not settled.answer.is_skip:
        return settled.needs
    return settled.by.stage in BEFORE_THE_FREEZE or (freeze.attempt > 1 and settled.by.created_at < freeze.created_at)


def standing(freeze: Freeze, settled: Mapping[int, Settled], earliest_cut: int | None = None) -> Standing:
    """Changed answers can move the cut before `earliest_cut`. They cannot move it after, where the work is less."""
    units = freeze.suggestions.units
    answers = {unit: each.answer for unit, each in settled.items() if not needs(freeze, each)}
    unanswered = [place for place in freeze.sample if units[place] not in answers]
    if unanswered:
        return Standing(SAMPLING, unanswered)

    errors = [place for place in freeze.sample if freeze.is_an_error(place, answers[units[place]])]
    if freeze.allowed == NO_SAMPLE:
        cut = min(freeze.pool, freeze.most_wrong)
    else:
        cut = errors[freeze.allowed] if len(errors) > freeze.allowed else freeze.pool
    cut = cut if earliest_cut is None else min(cut, earliest_cut)
    unanswered = [*_contested(freeze, settled, cut), *(at for at in range(cut, len(units)) if units[at] not in answers)]
    skipped = [place for place in range(cut, len(units)) if units[place] in answers and answers[units[place]].is_skip]
    return Standing(CHECKING if unanswered else FINISHED, unanswered, len(errors), cut, skipped)


def _contested(freeze: Freeze, settled: Mapping[int, Settled], cut: int) -> list[int]:
    """The unsettled places before the cut whose frozen label cannot stand.

    Either someone has given another, or it was a person's and that answer no longer counts.
    """
    if freeze.overlap == 1 and not freeze.from_people:
        return []
    frozen, from_people, found = freeze.suggestions, set(freeze.from_people), []
    for place, unit in enumerate(frozen.units[:cut]):
        if (unit in from_people or unit in settled) and needs(freeze, settled.get(unit)):
            opinions = (settled[unit].opinions or [settled[unit].by]) if unit in settled else []
            given = {each.answer for each in opinions if not each.answer.is_skip}
            if given - {frozen.answer(place)} or (unit in from_people and not given):
                found.append(place)
    return found
