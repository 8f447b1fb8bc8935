"""Running the learner on a study's opinions. It needs no model, only what the study holds."""

from functools import cached_property

import numpy as np

from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.lessons import Lessons
from cp_tui.labelling.outlook import Outlook
from cp_tui.labelling.planning import Answered, Situation
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import Batch, Freeze, Suggestions
from cp_tui.study.storage.file import Study


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def _stored_features(self) -> Features:
        with self._study.reading():
            parts = map(Features.unpacked, corpus.packed_features(self._study))
            return Features.joined(parts, corpus.require(self._study).units)

    def features(self, labelling: Labelling) -> Features:
        """For the labels as they are now. One that was added without its encoder starts out as likely as any."""
        labels, now = labelling.task.labels, labelling.label_ids
        if not labels.added_at and not labels.has_former_labels:
            return self._stored_features
        numbers = {
            label: now.index(it) if (it := labels.present(label)) else NO_LABEL
            for label in (*labelling.first_ids, *labels.added_at)
        }
        evidence, even = label_lists.evidence(self._study), np.full(labelling.units, -np.log(len(now)))
        added = {
            numbers[label]: np.frombuffer(evidence[label], "<f2").astype(np.float32) if label in evidence else even
            for label in labels.added_at
            if label not in labelling.first_ids and numbers[label] != NO_LABEL
        }
        return self._stored_features.relabelled([numbers[label] for label in labelling.first_ids], added, len(now))

    def _situation(self, state: LabellingState) -> Situation:
        """This holds no lock, so people go on judging meanwhile."""
        answered = Answered(state.batches, state.distinct, state.given.keys() - state.distinct.keys())
        seed = self._study.settings.seed
        return Situation(state.labelling, self.features(state.labelling), state.repeats, answered, seed)

    def _add(self, state: LabellingState, step: Batch | Freeze) -> None:
        waiting.add_step(self._study, step, state.labelling, state.step_count)

    def take_a_step_if_due(self) -> None:
        if (state := LabellingState(self._study)).progress.wants_a_step:
            self._add(state, self._situation(state).next_step())

    def plan_again(self) -> int:
        """After a change, store any second look, or else only the new estimate. Returns the number of units in it."""
        situation = self._situation(state := LabellingState(self._study))
        self._add(state, step := situation.second_look() or situation.batch(np.zeros(0, dtype=int)))
        return len(step.suggestions.units)

    def extend_the_pilot(self, size: int) -> None:
        while len((state := LabellingState(self._study)).pilot) < size and not state.freeze:
            if not (step := self._situation(state).pilot(size, list(state.pilot))).suggestions.units:
                return
            self._add(state, step)

    def guesses(self, state: LabellingState) -> Suggestions:
        """The learner's labels for every unit, from the answers so far."""
        labelling = state.labelling
        outlook = Outlook.after(self.features(labelling), Lessons.of(state.distinct, labelling), labelling)
        return outlook.suggestions(np.arange(labelling.units), labelling.label_ids)

    def held_out_chances(self, state: LabellingState) -> dict[int, dict[str, float]]:
        """For each label that anyone gave a unit, its probability from a learner that saw no answer about that unit."""
        labelling, lessons = state.labelling, Lessons.of(state.distinct, state.labelling)
        chances, found = lessons.held_out(self.features(labelling), labelling), {}
        for unit, row in zip(lessons.units.tolist(), chances, strict=True):
            given = (label for opinion in state.histories[unit] for label in opinion.answer.labels)
            found[unit] = {label: float(row[labelling.label_ids.index(label)]) for label in given}
        return found
