"""A labelling's stage and the work that is left, derived from its stored steps and opinions."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING, SECOND_LOOK, Opinion, Settled
from cp_tui.study.answering import notes
from cp_tui.study.labelling import corpus, earlier_work, opinions, steps, tunings
from cp_tui.study.labelling.standing import FINISHED, Standing, needs, standing
from cp_tui.study.labelling.steps import FOR_THE_PILOT, TO_CONFIRM, TO_LOOK_AGAIN, Work
from cp_tui.study.labelling.suggestions import AnySuggestions
from cp_tui.study.labelling.tunings import Tuning
from cp_tui.study.storage.file import Study

PACE_ANSWERS = 100
USUAL_SECONDS = 3.0  # Five answers of this length steady the first estimates.
_LONGEST_SECONDS = 30  # A longer answer includes a break.
FEW_LEFT = 10
_THIRD_OPINIONS = (0.2, 0.0, 0.7)  # for each answer that is known to be needed: as a rule, at least and at most
_SKIPPED = "Skipped, which raises the bound."


class Progress(NamedTuple):
    stage: str
    asked: int  # the answers that waiting units need now
    after: Work  # the answers that are expected to be needed besides
    wants_a_step: bool = False

    @classmethod
    def at(cls, stage: str, asked: int, overlap: int, by_the_plan: Work, looking_again: bool = False) -> "Progress":
        """A step is wanted a little before the batch runs out, so that nobody waits, but not in a second pass."""
        if stage in (LEARNING, SAMPLING):
            return cls(stage, asked, by_the_plan, stage == LEARNING and asked <= FEW_LEFT and not looking_again)
        return cls(stage, asked, Work(*(math.ceil(share * asked * (overlap - 1)) for share in _THIRD_OPINIONS)))

    @property
    def is_exact(self) -> bool:
        return self.stage in (CHECKING, FINISHED) and not self.after.most

    @property
    def remaining(self) -> Work:
        return self.after.plus(self.asked)

    def minutes(self, recent_seconds: Sequence[float]) -> int:
        """How long one person would need, at the pace of those answers."""
        seconds = [*[USUAL_SECONDS] * 5, *(min(each, _LONGEST_SECONDS) for each in recent_seconds)]
        return math.ceil(self.remaining.expected * fmean(seconds[-PACE_ANSWERS:]) / 60)


class Asked(NamedTuple):
    suggestions: AnySuggestions
    place: int  # among those
    needs: int  # opinions
    stage: str


class LabellingState:
    """One consistent reading of a labelling's steps and settled answers."""

    def __init__(self, study: Study) -> None:
        with study.reading():
            self.labelling = corpus.require(study)
            self.batches, self.freeze = steps.batches(study, self.labelling), steps.freeze(study, self.labelling)
            self.given, self.stored_cut = opinions.by_unit(study), steps.earliest_cut(study)
            self.repeats, self.notes = corpus.repeats(study), notes.on_units(study)
            self.attempts, self.step_count = steps.attempts(study), steps.count(study)
            self.withdrawals = steps.withdrawals(study)
            self.had_labels_in_reach = bool(self.freeze) and opinions.has_had_labels_in_reach(study)
            self.arrivals, self.carryovers = earlier_work.arrivals(study), earlier_work.carryovers(study)
            self.left_out, self.has_erasures = opinions.left_out(study), bool(study.settings.erased)
            self._by_the_plan, self.tunings = steps.work_after(study), tunings.all_in(study)
        self.histories = opinions.standing(self.given, self.labelling.task.labels)
        self.distinct = self._settle(self.histories)  # Identical rows count once here.
        self.settled = self.distinct | {
            it: self.distinct[first] for it, first in self.repeats.items() if first in self.distinct
        }

    def _settle(self, histories: Mapping[int, Sequence[Opinion]]) -> dict[int, Settled]:
        if self.freeze and not self.freeze.tests_earlier_answers:
            return opinions.settled(histories, self.labelling.overlap)
        return opinions.settled(histories, self.labelling.overlap, self.labelling.task.labels)

    @property
    def settled_at_the_freeze(self) -> set[int]:
        """The distinct units whose answers were known before the sample was drawn."""
        freeze = self.freeze
        if not freeze:
            return set()
        then = {
            unit: [each for each in given if each.created_at <= freeze.created_at]
            for unit, given in self.histories.items()
        }
        settled = self._settle({unit: given for unit, given in then.items() if given})
        return {unit for unit, each in settled.items() if not needs(freeze, each)}

    def first_like(self, unit: int) -> int:
        return self.repeats.get(unit, unit)

    @property
    def tuning(self) -> Tuning | None:
        """The fine-tuned encoder that the freeze used, or before that the latest batch."""
        if self.freeze:
            return next((each for each in self.tunings if each.uid == self.freeze.tuning), None)
        return tunings.latest([each for each in self.tunings if each.uid == self.batches[-1].tuning], self.labelling)

    @property
    def sampled_for_agreement(self) -> set[int]:
        """A search leaves its finds out of the sample, which therefore cannot show how far people agree."""
        return self.sampled if self.labelling.overlap > 1 and self.labelling.goal.covers_every_label else set()

    @property
    def sampled(self) -> set[int]:
        """The sample's distinct units."""
        return set(map(self.first_like, self.freeze.sampled_units)) if self.freeze else set()

    @cached_property
    def standing(self) -> Standing | None:
        if not self.freeze:
            return None
        return standing(self.freeze, self.settled, self.stored_cut)

    @cached_property
    def asked(self) -> dict[int, Asked]:
        """Each unit that waits for an answer. The first of several identical rows stands for them all."""
        freeze = self.freeze
        if freeze and (now := self.standing):
            places = {self.first_like(freeze.suggestions.units[place]): place for place in now.unanswered}
            return {
                unit: Asked(freeze.suggestions, place, int(needs(freeze, self.settled.get(unit))), now.stage)
                for unit, place in places.items()
            }
        found = {}
        for batch in sorted(self.batches, key=lambda each: each.kind == TO_LOOK_AGAIN):
            for place, unit in enumerate(map(self.first_like, batch.suggestions.units)):
                if (
                    batch.kind == TO_LOOK_AGAIN
                    and unit in self.given
                    and self.given[unit][-1].created_at < batch.created_at
                ):
                    found[unit] = Asked(batch.suggestions, place, 1, SECOND_LOOK)
                elif batch.kind == TO_CONFIRM and unit in self.settled and self.settled[unit].needs:
                    found[unit] = Asked(batch.suggestions, place, self.settled[unit].needs, CHECKING)
                elif unit not in self.settled:
                    found[unit] = Asked(batch.suggestions, place, 1, LEARNING)
        return found

    @property
    def begun(self) -> dict[int, list[str]]:
        """Who has answered each unit that waits for a second or a third opinion."""
        units = (
            unit for unit, each in self.asked.items() if each.stage in (SAMPLING, CHECKING) and unit in self.settled
        )
        return {
            it: [each.annotator for each in self.settled[it].opinions] for it in units if self.labelling.overlap > 1
        }

    @property
    def skipped(self) -> dict[int, int]:
        """The distinct units whose skips raise the bound, each with its place in the frozen order."""
        places = self.standing.skipped if self.standing else ()
        return {self.first_like(self.freeze.suggestions.units[at]): at for at in places} if self.freeze else {}

    @property
    def pilot(self) -> set[int]:
        units = (unit for batch in self.batches if batch.kind == FOR_THE_PILOT for unit in batch.suggestions.units)
        return set(map(self.first_like, units))

    @property
    def progress(self) -> Progress:
        stage, asked = self.standing.stage if self.standing else LEARNING, self.asked.values()
        needed, looking_again = sum(each.needs for each in asked), any(each.stage != LEARNING for each in asked)
        return Progress.at(stage, needed, self.labelling.overlap, self._by_the_plan, looking_again)

    @property
    def labelled(self) -> dict[int, Settled]:
        """The units that someone gave a label."""
        return {unit: each for unit, each in self.settled.items() if not each.answer.is_skip}

    @property
    def disputes(self) -> int:
        return sum(each.disputed for each in self.distinct.values())

    @property
    def reasons_to_review(self) -> dict[int, str]:
        """With two opinions nobody is asked again about a unit that they skipped, so a review is how it gets a
        label.
        """
        noted = {
            unit
            for unit, left in self.notes.items()
            if unit in self.distinct and notes.are_unseen(left, self.distinct[unit])
        }
        reasons = dict.fromkeys(noted, notes.NOTED) | (
            dict.fromkeys(self.skipped, _SKIPPED) if self.labelling.overlap > 1 else {}
        )
        return reasons | {unit: it.reason_to_review for unit, it in self.distinct.items() if it.disputed or it.flagged}
