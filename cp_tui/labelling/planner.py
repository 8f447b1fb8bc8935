"""Running the learner on a study's opinions. It needs no model, only what the study holds."""

from functools import cached_property

import numpy as np

from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook
from cp_tui.labelling.planning import Situation
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import Suggestions
from cp_tui.study.storage.file import Study


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def features(self) -> Features:
        with self._study.reading():
            parts = map(Features.unpacked, corpus.packed_features(self._study))
            return Features.joined(parts, corpus.require(self._study).units)

    def _situation(self, state: LabellingState) -> Situation:
        """This holds no lock, so people go on judging meanwhile."""
        return Situation(state.labelling, self.features, state.batches, state.settled, self._study.settings.seed)

    def take_a_step_if_due(self) -> None:
        if (state := LabellingState(self._study)).progress.wants_a_step:
            waiting.add_step(self._study, self._situation(state).next_step(), state.labelling, state.step_count)

    def estimate_again(self) -> None:
        """Store the work that changed terms are expected to take, as a batch of no units."""
        step = self._situation(state := LabellingState(self._study)).batch(np.zeros(0, dtype=int))
        waiting.add_step(self._study, step, state.labelling, state.step_count)

    def extend_the_pilot(self, size: int) -> None:
        while len((state := LabellingState(self._study)).pilot) < size and not state.freeze:
            step = self._situation(state).pilot(size, list(state.pilot))
            waiting.add_step(self._study, step, state.labelling, state.step_count)

    def guesses(self, state: LabellingState) -> Suggestions:
        """The learner's labels for every unit, from the answers so far."""
        labelled = {unit: each.answer.labels[0] for unit, each in state.labelled.items()}
        outlook = Outlook.after(self.features, labelled, state.labelling)
        return outlook.suggestions(np.arange(state.labelling.units), state.labelling.label_ids)
