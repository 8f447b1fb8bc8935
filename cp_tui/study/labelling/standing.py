"""Where a frozen labelling stands: the sample's errors, the cut, and what people have still to judge.

It is worked out afresh from the verdicts that count, so a changed answer moves the cut.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cp_tui.study.labelling.steps import NO_SAMPLE, Freeze
from cp_tui.study.labelling.verdicts import CHECKING, FINISHED, LEARNING, SAMPLING, Answer


@dataclass(frozen=True)
class Standing:
    stage: str
    unanswered: list[int]  # of this stage, as places in the frozen order
    sampled_errors: int = 0  # skips among them
    cut: int = 0
    skipped: Sequence[int] = ()  # places from the cut on. Each keeps the machine's label, and may be wrong.


def standing(freeze: Freeze, answers: Mapping[int, Answer], names: Sequence[str]) -> Standing:
    units = freeze.suggestions.units
    # What was skipped while learning is asked again, if it is needed.
    labels = {unit: answer.label for unit, answer in answers.items() if answer.label or answer.stage != LEARNING}
    if unanswered := [place for place in freeze.sample if units[place] not in labels]:
        return Standing(SAMPLING, unanswered)
    errors = [place for place in freeze.sample if labels[units[place]] != names[freeze.suggestions.label(place)]]
    if freeze.allowed == NO_SAMPLE:
        cut = min(freeze.pool, freeze.most_wrong)
    else:
        cut = errors[freeze.allowed] if len(errors) > freeze.allowed else freeze.pool
    unanswered = [place for place in range(cut, len(units)) if units[place] not in labels]
    skipped = [place for place in range(cut, len(units)) if labels.get(units[place], "") is None]
    return Standing(CHECKING if unanswered else FINISHED, unanswered, len(errors), cut, skipped)
