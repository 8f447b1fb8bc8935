"""A labelling's stage and the work that is left, derived from its stored steps and opinions."""

import math
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING, Settled
from cp_tui.study.labelling import corpus, opinions, steps
from cp_tui.study.labelling.standing import FINISHED, Standing, needs, standing
from cp_tui.study.labelling.steps import FOR_THE_PILOT, Suggestions, Work
from cp_tui.study.storage.file import Study

PACE_ANSWERS = 100
_USUAL_SECONDS = [3.0] * 5  # They steady the first estimates.
_LONGEST_SECONDS = 30  # A longer answer includes a break.
FEW_LEFT = 10
_THIRD_OPINIONS = (0.2, 0.0, 0.7)  # for each answer that is known to be needed: as a rule, at least and at most
_SKIPPED = "Skipped, which raises the bound."


class Progress(NamedTuple):
    stage: str
    asked: int  # the answers that waiting units need now
    after: Work  # the answers that are expected to be needed besides

    @classmethod
    def at(cls, stage: str, asked: int, overlap: int, by_the_plan: Work) -> "Progress":
        if stage in (LEARNING, SAMPLING):
            return cls(stage, asked, by_the_plan)
        return cls(stage, asked, Work(*(math.ceil(share * asked * (overlap - 1)) for share in _THIRD_OPINIONS)))

    @property
    def is_exact(self) -> bool:
        return self.stage in (CHECKING, FINISHED) and not self.after.most

    @property
    def remaining(self) -> Work:
        return self.after.plus(self.asked)

    @property
    def wants_a_step(self) -> bool:
        """This is true a little before the batch runs out, so that nobody waits for the next."""
        return self.stage == LEARNING and self.asked <= FEW_LEFT

    def minutes(self, recent_seconds: Sequence[float]) -> int:
        """How long one person would need, at the pace of those answers."""
        seconds = [*_USUAL_SECONDS, *(min(each, _LONGEST_SECONDS) for each in recent_seconds)]
        return math.ceil(self.remaining.expected * fmean(seconds[-PACE_ANSWERS:]) / 60)


class Asked(NamedTuple):
    suggestions: Suggestions
    place: int  # among those
    needs: int  # opinions


class LabellingState:
    """One consistent reading of a labelling's steps and settled answers."""

    def __init__(self, study: Study) -> None:
        with study.reading():
            self.labelling = corpus.require(study)
            self.batches, self.freeze = steps.batches(study, self.labelling), steps.freeze(study, self.labelling)
            self.histories, self.stored_cut = opinions.by_unit(study), steps.earliest_cut(study)
            self.attempts, self.step_count = steps.attempts(study), steps.count(study)
            self._by_the_plan = steps.work_after(study)
        self.settled = opinions.settled(self.histories, self.labelling.overlap)

    @cached_property
    def standing(self) -> Standing | None:
        if not self.freeze:
            return None
        return standing(self.freeze, self.settled, self._first_cut() if self.stored_cut is None else self.stored_cut)

    def _first_cut(self) -> int | None:
        """Where the cut fell when the sample was first complete. Format 4 did not store that."""
        assert self.freeze
        sampled = {unit: self.histories[unit] for unit in self.freeze.sampled_units if unit in self.histories}
        firsts = (
            min((it.created_at for it in given if it.stage == SAMPLING), default="") for given in sampled.values()
        )
        completed = max(firsts, default="")
        then = {unit: [it for it in given if it.created_at <= completed] for unit, given in sampled.items()}
        if self.freeze.overlap > 1 or not all(then.values()):
            return None
        found = standing(self.freeze, opinions.settled(then, 1))
        return None if found.stage == SAMPLING else found.cut

    @cached_property
    def asked(self) -> dict[int, Asked]:
        """Each unit that waits for an answer."""
        if (freeze := self.freeze) and self.standing:
            places = {freeze.suggestions.units[place]: place for place in self.standing.unanswered}
            return {
                unit: Asked(freeze.suggestions, place, int(needs(freeze, self.settled.get(unit))))
                for unit, place in places.items()
            }
        listed = ((each.suggestions, *pair) for each in self.batches for pair in enumerate(each.suggestions.units))
        return {unit: Asked(suggestions, place, 1) for suggestions, place, unit in listed if unit not in self.settled}

    @property
    def skipped(self) -> dict[int, int]:
        """The units whose skips raise the bound, each with its place in the frozen order."""
        places = self.standing.skipped if self.standing else ()
        return {self.freeze.suggestions.units[place]: place for place in places} if self.freeze else {}

    @property
    def pilot(self) -> set[int]:
        return {unit for batch in self.batches if batch.kind == FOR_THE_PILOT for unit in batch.suggestions.units}

    @property
    def progress(self) -> Progress:
        stage, asked = self.standing.stage if self.standing else LEARNING, self.asked.values()
        return Progress.at(stage, sum(each.needs for each in asked), self.labelling.overlap, self._by_the_plan)

    @property
    def labelled(self) -> dict[int, Settled]:
        """The units that someone gave a label."""
        return {unit: each for unit, each in self.settled.items() if not each.answer.is_skip}

    @property
    def disputes(self) -> int:
        return sum(each.disputed for each in self.settled.values())

    @property
    def reasons_to_review(self) -> dict[int, str]:
        """With two opinions nobody is asked again about a unit that they skipped, so a review is how it gets a
        label.
        """
        reasons = {unit: each.reason_to_review for unit, each in self.settled.items() if each.disputed or each.flagged}
        return (dict.fromkeys(self.skipped, _SKIPPED) if self.labelling.overlap > 1 else {}) | reasons
