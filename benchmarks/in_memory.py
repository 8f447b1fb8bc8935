"""A labelling run through the product's own planner and cut, with simulated answers and no study."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from cp_tui.annotation.answers import OneLabel
from cp_tui.annotation.opinions import LEARNING, SIMULATED, Opinion
from cp_tui.labelling.learning.learning import LabelLearning
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.planning.strategy import Answered, Strategy
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.labelling.progress import FEW_LEFT, Progress
from cp_tui.study.labelling.standing import FINISHED, needs, standing
from cp_tui.study.labelling.steps import Freeze
from cp_tui.study.storage.file import Study


class Outcome(NamedTuple):
    answers: int
    wrong: int  # exported labels that differ from the reference
    shown: list  # at each step, the range of work that the screen gave and the work that was really left


def opened(path, error, overlap):
    """A study's labelling with other terms and with samples that follow from a run's seed, and its features."""
    with Study.open(path) as study:
        labelling = corpus.require(study)
        return replace(labelling, error=Fraction(error), overlap=overlap, random_value=""), Planner(study).features(
            labelling
        )


class Run:
    """`vote(unit, k, favourite)` gives a unit's k-th opinion, where `favourite` is the model's label for it."""

    def __init__(self, labelling, features, vote, seed):
        self.labelling, self.vote, self.histories, self.shown = labelling, vote, {}, []
        batches, waiting = [], []
        while True:
            settled = opinions.settled(self.histories, labelling.overlap)
            self.strategy = Strategy(LabelLearning(labelling, features, settled), {}, Answered(batches, settled), seed)
            if isinstance(step := self.strategy.next_step(), Freeze):
                break
            batches.append(step)
            waiting += [(unit, step.suggestions.label(place)) for place, unit in enumerate(step.suggestions.units)]
            self.shown.append((len(self.histories), step.work.plus(len(waiting)), LEARNING))
            while len(waiting) > FEW_LEFT:
                self._answer(self.histories, *waiting.pop(0), LEARNING)
        self.freeze, self.batches = step, batches

    def _answer(self, histories, unit, favourite, stage):
        given = histories.get(unit, [])
        answer = OneLabel(self.vote(unit, len(given), favourite))
        histories[unit] = [*given, Opinion(SIMULATED[len(given)], answer, stage)]
        return opinions.settled({unit: histories[unit]}, self.labelling.overlap)[unit]

    def finish(self, sample=None):
        """Go on to the certificate, with the freeze's own sample or another."""
        freeze = replace(self.freeze, sample=self.freeze.sample if sample is None else sorted(sample))
        frozen, histories, overlap = freeze.suggestions, dict(self.histories), self.labelling.overlap
        settled, shown = opinions.settled(histories, overlap), list(self.shown)

        def complete(place, stage):
            while needs(freeze, settled.get(unit := frozen.units[place])):
                settled[unit] = self._answer(histories, unit, frozen.label(place), stage)

        while (now := standing(freeze, settled)).stage != FINISHED:
            asked = sum(needs(freeze, settled.get(frozen.units[place])) for place in now.unanswered)
            ahead = Progress.at(now.stage, asked, overlap, freeze.work)
            shown.append((sum(map(len, histories.values())), ahead.remaining, now.stage))
            for place in now.unanswered:
                complete(place, now.stage)
        answers = sum(map(len, histories.values()))
        unsettled = [place for place, unit in enumerate(frozen.units) if needs(freeze, settled.get(unit))]
        for place in unsettled:
            complete(place, FINISHED)
        wrong = sum(settled[frozen.units[place]].answer != frozen.answer(place) for place in unsettled)
        return Outcome(answers, wrong, [(work, answers - done, more) for done, work, more in shown])
