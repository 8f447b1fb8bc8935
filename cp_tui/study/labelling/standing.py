"""Where a frozen labelling stands: the sample's errors, the cut, and what people have still to judge.

It is worked out afresh from the settled answers, so a changed answer moves the cut.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cp_tui.annotation.answers import OneLabel
from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING, Settled
from cp_tui.study.labelling.steps import NO_SAMPLE, Freeze

FINISHED = "finished"


@dataclass(frozen=True)
class Standing:
    stage: str
    unanswered: list[int]  # of this stage, as places in the frozen order
    sampled_errors: int = 0  # skips among them
    cut: int = 0
    skipped: Sequence[int] = ()  # places from the cut on. Each keeps the machine's label, and may be wrong.


def standing(freeze: Freeze, settled: Mapping[int, Settled]) -> Standing:
    units = freeze.suggestions.units
    # What was skipped while learning is asked again, if it is needed.
    answers = {unit: it.answer for unit, it in settled.items() if not it.answer.is_skip or it.by.stage != LEARNING}
    if unanswered := [place for place in freeze.sample if units[place] not in answers]:
        return Standing(SAMPLING, unanswered)

    errors = [place for place in freeze.sample if answers[units[place]] != OneLabel(freeze.suggestions.label(place))]
    if freeze.allowed == NO_SAMPLE:
        cut = min(freeze.pool, freeze.most_wrong)
    else:
        cut = errors[freeze.allowed] if len(errors) > freeze.allowed else freeze.pool
    unanswered = [place for place in range(cut, len(units)) if units[place] not in answers]
    skipped = [place for place in range(cut, len(units)) if units[place] in answers and answers[units[place]].is_skip]
    return Standing(CHECKING if unanswered else FINISHED, unanswered, len(errors), cut, skipped)
