"""Running the learner on a study's opinions. It needs no model, only what the study holds."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.errors import CpTuiError
from cp_tui.labelling.learning.blending import Tuned
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learning import LabelLearning, Learning
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, tunings, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import Batch, Freeze
from cp_tui.study.labelling.suggestions import AnySuggestions
from cp_tui.study.storage.file import Study
from cp_tui.text.query import Query

if TYPE_CHECKING:
    from cp_tui.labelling.planning.strategy import Strategy


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def _stored_features(self) -> Features:
        with self._study.reading():
            labelling, parts = corpus.require(self._study), map(Features.unpacked, corpus.packed_features(self._study))
            if labelling.is_unread:
                raise CpTuiError(
                    f"The model has not read all of {labelling.file} yet. Every answer so far is saved.",
                    "Leave `cp-tui annotate` open until it has, or run the same `cp-tui label` without --annotate.",
                )
            rows = labelling.units if labelling.kind.learning().has_a_row_for_each_unit else None
            return Features.joined(parts, rows)

    @cached_property
    def _queries(self) -> list[Query]:
        return [each.query() for each in corpus.documents(self._study, corpus.require(self._study))]

    def features(self, labelling: Labelling) -> Features:
        """For the labels as they are now. One that was added without its encoder starts out as likely as any."""
        labels, stored, outputs = labelling.task.labels, self._stored_features, labelling.kind.learning().outputs
        if not labels.added_at and not labels.has_former_labels:
            return stored
        numbers = {output: number for number, output in enumerate(outputs(labelling.label_ids))}
        evidence, even = label_lists.evidence(self._study), np.full(stored.count, -2 * np.log(len(numbers)))

        def number_now(mark: str, label: str) -> int:
            now = label and labels.present(label)
            return NO_LABEL if now is None else numbers[mark, now]

        added = {
            number_now(mark, label): np.frombuffer(evidence[label], "<f2").astype(np.float32)
            if label in evidence
            else even
            for mark, label in outputs([each for each in labels.added_at if each not in labelling.first_ids])
            if label and labels.present(label)
        }
        return stored.relabelled([number_now(*each) for each in outputs(labelling.first_ids)], added, len(numbers))

    def learning(self, labelling: Labelling, settled: Mapping[int, Settled]) -> Learning:
        record = tunings.latest(tunings.all_in(self._study), labelling)
        tuned = Tuned.unpacked(record, tunings.packed_scores(self._study, record.uid)) if record else None
        return labelling.kind.learning()(labelling, self.features(labelling), settled, lambda: self._queries, tuned)

    def _strategy(self, state: LabellingState) -> "Strategy":
        """This holds no lock, so people go on judging meanwhile."""
        from cp_tui.labelling.planning.strategy import Answered  # Mere guesses need no scipy.stats.

        answered = Answered(state.batches, state.distinct, state.given.keys() - state.distinct.keys())
        return state.labelling.goal.strategy()(
            self.learning(state.labelling, state.distinct), state.repeats, answered, self._study.settings.seed
        )

    def _add(self, state: LabellingState, step: Batch | Freeze) -> None:
        waiting.add_step(self._study, step, state.labelling, state.step_count)

    def take_a_step_if_due(self, a_better_model_came: Callable[[], bool] = lambda: False) -> None:
        """`a_better_model_came` may wait a little. It is asked only before the freeze, which cannot be taken back."""
        state = LabellingState(self._study)
        if state.progress.wants_a_step:
            step = self._strategy(state).next_step()
            if isinstance(step, Freeze) and a_better_model_came():
                Planner(self._study).take_a_step_if_due()  # The corpus may have grown during the wait.
            else:
                self._add(state, step)

    def plan_again(self) -> int:
        """After a change, store any second look, or else only the new estimate. Returns the number of units in it."""
        state = LabellingState(self._study)
        strategy = self._strategy(state)
        step = strategy.second_look() or strategy.batch(np.zeros(0, dtype=int))
        self._add(state, step)
        return len(step.suggestions.units)

    def extend_the_pilot(self, size: int) -> None:
        while len((state := LabellingState(self._study)).pilot) < size and not state.freeze:
            step = self._strategy(state).pilot(size, list(state.pilot))
            if not step.suggestions.units:
                return
            self._add(state, step)

    def guesses(self, state: LabellingState) -> AnySuggestions:
        """The learner's answer for every unit, from the answers so far."""
        return self.learning(state.labelling, state.distinct).suggestions(np.arange(state.labelling.units))

    def held_out_chances(self, state: LabellingState) -> dict[int, dict[str, float]]:
        """For each label that anyone gave a unit, its probability from a learner that saw no answer about that unit.

        Where answers mark text, each label and "" have the probability of the whole settled answer.
        """
        learning = self.learning(state.labelling, state.distinct)
        given = {
            unit: {it for each in state.histories[unit] for it in each.answer.labels} for unit in learning.answered
        }
        if isinstance(learning, LabelLearning):
            return {unit: {it: row[it] for it in given[unit]} for unit, row in learning.label_chances().items()}
        return {unit: dict.fromkeys(["", *given[unit]], chance) for unit, chance in learning.own_chances().items()}
