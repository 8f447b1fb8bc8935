"""Running the learner on a study's verdicts. It needs no model, only what the study holds."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from cp_tui.labelling import planning
from cp_tui.labelling.features import Features
from cp_tui.labelling.outlook import Outlook
from cp_tui.study.labelling import corpus, queue, steps, verdicts
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import Batch, Freeze, Suggestions
from cp_tui.study.labelling.verdicts import Answer
from cp_tui.study.storage.file import Study


def first_step(study: Study, labelling: Labelling, features: Features) -> Batch | Freeze:
    return planning.next_step(labelling, features, [], {}, [], study.settings.seed)


def _label_numbers(labelling: Labelling, answers: Mapping[int, Answer]) -> dict[int, int]:
    numbers = {name: number for number, name in enumerate(labelling.task.labels.ids)}
    return {unit: numbers[answer.label] for unit, answer in answers.items() if answer.label}


class Planner:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def _features(self) -> Features:
        with self._study.reading():
            parts = map(Features.unpacked, corpus.packed_evidence(self._study))
            return Features.joined(parts, corpus.require(self._study).units)

    def _next_step(self) -> tuple[Batch | Freeze, int]:
        """With the number of steps before it. People go on judging meanwhile."""
        study = self._study
        with study.reading():
            labelling, batches, answers = corpus.require(study), steps.batches(study), verdicts.counting(study)
        skipped = [unit for unit, answer in answers.items() if not answer.label]
        labelled = _label_numbers(labelling, answers)
        return planning.next_step(labelling, self._features, batches, labelled, skipped, study.settings.seed), len(
            batches
        )

    def take_a_step(self) -> None:
        """If one is due."""
        if queue.wants_a_step(self._study):
            queue.add_step(self._study, *self._next_step())

    def estimate_again(self) -> None:
        """After the bound has changed. A batch of no units carries the new figure."""
        step, before = self._next_step()
        work = step.expected_work + len(step.sample if isinstance(step, Freeze) else step.suggestions.units)
        queue.add_step(self._study, Batch(Suggestions(b"", b"", b""), work), before)

    def _machine_labels(self, labelling: Labelling, answers: Mapping[int, Answer]) -> list[int]:
        if not (freeze := steps.freeze(self._study)):
            return (
                Outlook.after(self._features, _label_numbers(labelling, answers), labelling.task).guesses[:, 0].tolist()
            )
        labels = [0] * labelling.units
        for place, unit in enumerate(freeze.suggestions.units):
            labels[unit] = freeze.suggestions.label(place)
        return labels

    def labels(self) -> Iterator[tuple[str, str]]:
        """Each unit's label as it stands, and who gave it. After the freeze the machine's never change."""
        labelling, answers = corpus.require(self._study), verdicts.counting(self._study)
        labels = labelling.task.labels
        cells = (cell for record in corpus.records(self._study) for cell in record.labels_in(labels.column))
        for unit, (cell, number) in enumerate(zip(cells, self._machine_labels(labelling, answers), strict=True)):
            if (answer := answers.get(unit)) and answer.label:
                yield answer.label, "person"
            else:
                yield labels.ids[number], "file" if labelling.audit and cell else "model"
