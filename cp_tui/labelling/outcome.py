"""The label that each unit of a corpus has now, and who gave it."""

import functools

from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study


def _machine_labels(study: Study, state: LabellingState) -> list[str]:
    """After the freeze they never change."""
    if not state.freeze:
        from cp_tui.labelling.planner import Planner  # It loads PyTorch.

        return Planner(study).guesses(state)
    frozen, labels = state.freeze.suggestions, [""] * state.labelling.units
    for place, unit in enumerate(frozen.units):
        labels[unit] = frozen.label(place)
    return labels


def labelled_corpus(study: Study) -> LabelledCorpus:
    state = LabellingState(study)
    labelling, labels, given = state.labelling, state.labelling.task.labels, state.labelled
    documents = functools.partial(corpus.documents, study, labelling)
    cells = (cell for each in documents() for cell in each.labels_in(labels.column)) if labelling.audit else ()
    in_file = {unit for unit, cell in enumerate(cells) if cell}

    @functools.cache  # A million words share a few dozen of these.
    def labelled(label: str, by: str) -> Labelled:
        return Labelled(labels.name_of(label), by)

    found = [
        labelled(given[unit], "person") if unit in given else labelled(guess, "file" if unit in in_file else "model")
        for unit, guess in enumerate(_machine_labels(study, state))
    ]
    return LabelledCorpus(labelling.task, documents, found)
