"""Running the learner on a study's opinions. It needs no model, only what the study holds."""

from functools import cached_property

from cp_tui.labelling import planning
from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook
from cp_tui.study.labelling import corpus, queue
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import Batch, Freeze, Suggestions
from cp_tui.study.storage.file import Study


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def features(self) -> Features:
        with self._study.reading():
            parts = map(Features.unpacked, corpus.packed_features(self._study))
            return Features.joined(parts, corpus.require(self._study).units)

    def _next_step(self, state: LabellingState) -> Batch | Freeze:
        """This holds no lock, so people go on judging meanwhile."""
        seed = self._study.settings.seed
        return planning.next_step(state.labelling, self.features, state.batches, state.settled, seed)

    def take_a_step_if_due(self) -> None:
        if (state := LabellingState(self._study)).progress.wants_a_step:
            queue.add_step(self._study, self._next_step(state), len(state.batches))

    def estimate_again(self) -> None:
        """Store the work that a changed bound is expected to take, as a batch of no units."""
        step = self._next_step(state := LabellingState(self._study))
        work = step.expected_work + len(step.sample if isinstance(step, Freeze) else step.suggestions.units)
        queue.add_step(
            self._study, Batch(Suggestions(b"", b"", b"", state.labelling.label_ids), work), len(state.batches)
        )

    def guesses(self, state: LabellingState) -> list[str]:
        """The learner's label for every unit, from the answers so far."""
        numbers = Outlook.after(self.features, state.labelled, state.labelling).guesses[:, 0].tolist()
        return [state.labelling.label_ids[number] for number in numbers]
