"""A labelling's stage and the work that is left, derived from its stored steps and opinions."""

import math
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from cp_tui.annotation.opinions import LEARNING, SAMPLING
from cp_tui.study.labelling import corpus, opinions, steps
from cp_tui.study.labelling.standing import Standing, standing
from cp_tui.study.labelling.steps import Suggestions
from cp_tui.study.storage.file import Study

PACE_ANSWERS = 100
_USUAL_SECONDS = [3.0] * 5  # They steady the first estimates.
_LONGEST_SECONDS = 30  # A longer answer includes a break.
_FEW_LEFT = 10


class Progress(NamedTuple):
    stage: str
    asked: int  # the units that wait for an answer now
    expected_work: int  # The latest step expects so many answers to be needed after those.

    @property
    def is_exact(self) -> bool:
        return self.stage not in (LEARNING, SAMPLING)

    @property
    def remaining(self) -> int:
        return self.asked if self.is_exact else self.asked + self.expected_work

    @property
    def remaining_in_words(self) -> str:
        return f"{self.remaining:,}" if self.is_exact else f"about {self.remaining:,}"

    @property
    def wants_a_step(self) -> bool:
        """This is true a little before the batch runs out, so that nobody waits for the next."""
        return self.stage == LEARNING and self.asked <= _FEW_LEFT

    def minutes(self, recent_seconds: Sequence[float]) -> int:
        """How long one person would need, at the pace of those answers."""
        seconds = [*_USUAL_SECONDS, *(min(each, _LONGEST_SECONDS) for each in recent_seconds)]
        return math.ceil(self.remaining * fmean(seconds[-PACE_ANSWERS:]) / 60)


class LabellingState:
    """One consistent reading of a labelling's steps and settled answers."""

    def __init__(self, study: Study) -> None:
        with study.reading():
            self.labelling = corpus.require(study)
            self.batches, self.freeze = steps.batches(study, self.labelling), steps.freeze(study, self.labelling)
            self.settled, self._expected_work = opinions.settled(study), steps.expected_work(study)

    @cached_property
    def standing(self) -> Standing | None:
        return standing(self.freeze, self.settled) if self.freeze else None

    @cached_property
    def asked(self) -> dict[int, tuple[Suggestions, int]]:
        """Each unit that waits for an answer, with its suggestions and its place among them."""
        if self.freeze and self.standing:
            frozen = self.freeze.suggestions
            return {frozen.units[place]: (frozen, place) for place in self.standing.unanswered}
        places = ((each.suggestions, *pair) for each in self.batches for pair in enumerate(each.suggestions.units))
        return {unit: (suggestions, place) for suggestions, place, unit in places if unit not in self.settled}

    @property
    def progress(self) -> Progress:
        return Progress(self.standing.stage if self.standing else LEARNING, len(self.asked), self._expected_work)

    @property
    def labelled(self) -> dict[int, str]:
        """The label of each unit that was given one."""
        return {unit: label for unit, each in self.settled.items() for label in each.answer.labels}

    @property
    def disputes(self) -> int:
        return sum(each.disputed for each in self.settled.values())
