"""The label that each unit of a corpus has now, and who gave it."""

import functools
from collections.abc import Sequence

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import SIMULATED, Opinion, Settled, people_who_answered
from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.study.answering import notes
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.suggestions import SURE, AnySuggestions
from cp_tui.study.storage.file import Study


def _machine_labels(study: Study, state: LabellingState) -> AnySuggestions:
    """After the freeze they never change."""
    if state.freeze:
        return state.freeze.suggestions
    from cp_tui.labelling.planning.planner import Planner  # It loads the learner and SciPy.

    return Planner(study).guesses(state)


def _standing_opinion(
    settled: Settled, history: Sequence[Opinion], frozen: Answer | None, was_a_persons: bool
) -> Opinion | None:
    """An opinion that does not settle its unit never replaces a frozen label, since the sample did not test it."""
    if frozen and (settled.needs or (settled.answer.is_skip and was_a_persons)):
        return next((each for each in history if each.answer == frozen), None)
    return None if settled.answer.is_skip else settled.by


def labelled_corpus(study: Study) -> LabelledCorpus:
    state = LabellingState(study)
    labelling, labels, machine = state.labelling, state.labelling.task.labels, _machine_labels(study, state)
    documents = functools.partial(corpus.documents, study, labelling)
    cells = (cell for each in documents() for cell in each.labels_in(labels.column)) if labelling.audit else ()
    in_file = {unit for unit, cell in enumerate(cells) if labels.stored(cell)}

    kind = labelling.kind
    shared = functools.cache(Labelled)  # A million words have only a few thousand between them.

    def labelled(answer: Answer, by: str, chance: int | None = None, simulated: bool = False) -> Labelled:
        label, confidence = kind.exported(answer), None if chance is None else round(chance / SURE, 3)
        if isinstance(label, str):
            return shared(label, by, confidence, "", simulated)
        return Labelled(label, by, confidence, "", simulated)

    found = [Labelled(kind.exported(None), "")] * labelling.units
    from_people = set(state.freeze.from_people if state.freeze else ())
    if state.freeze and (state.left_out or state.has_erasures):
        # The model learned these rows from people, and its labels for them would repeat answers that no longer count.
        from_people.update(unit for unit in machine.units[state.freeze.pool :] if unit not in state.settled)
    for place, unit in enumerate(machine.units):
        settled, history = state.settled.get(unit), state.histories.get(state.first_like(unit), ())
        frozen = machine.answer(place) if settled and state.freeze else None
        if settled and (given := _standing_opinion(settled, history, frozen, unit in from_people)):
            found[unit] = labelled(given.answer, "person", None, given.annotator in SIMULATED)
        elif unit not in from_people:  # Otherwise it has no label, since the person's answer no longer counts.
            found[unit] = labelled(machine.answer(place), "file" if unit in in_file else "model", machine.chance(place))
    for unit, settled in state.settled.items():
        is_settled = not (settled.needs or settled.answer.is_skip or (settled.disputed and labelling.overlap == 1))
        people = people_who_answered(state.histories[state.first_like(unit)])
        found[unit] = found[unit]._replace(opinions=people, settled=is_settled)
    for unit in range(labelling.units) if state.notes else ():
        left = state.notes.get(state.first_like(unit))
        if left:
            found[unit] = found[unit]._replace(note=notes.joined(left))
    return LabelledCorpus(labelling.task, documents, found)
