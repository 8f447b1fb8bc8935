"""How good each model is at a task, from its scores on the development slice, and so how much its opinion counts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cp_tui import paths
from cp_tui.corpora import examples
from cp_tui.corpora.corpus import Corpus
from cp_tui.predictors.core import calibration_files, corpus_scores
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS
from cp_tui.tasks import Task

SENTENCES = 500
WORST_SCORE = 20.0  # for a label that a model cannot produce
STEEPNESS = 4.0  # benchmarks/candidates.py fits this on Brown's development slice.


def file_name(task: Task) -> str:
    return f"development-{task.name}.npz"


def measure(model: Model, task: Task, corpus: Corpus, sentences: int = SENTENCES) -> None:
    """Stores the scores of the right answers beside the model's calibrations, where its checksum ignores them."""
    chosen = examples.first(sentences, task, corpus.splits(model.config.split).development)
    if chosen:
        found = corpus_scores.score_examples(model, task, chosen, f"Measuring {task.name} on the development slice")
        calibration_files.write({"scores": found.scores}, model, task, _file(model, task))


def stored(model: Model, task: Task) -> np.ndarray | None:
    in_full_precision = Model(model.name, model.folder, model.catalog)
    parts = calibration_files.read(_file(model, task), in_full_precision, task)
    return parts["scores"] if parts else None


def _file(model: Model, task: Task) -> Path:
    return model.folder / CALIBRATIONS / file_name(task)


def _own_or_borrowed(model: Model, task: Task) -> np.ndarray | None:
    """A model that was never measured counts as the shipped BiLSTM if it is one, and otherwise as the shipped BERT."""
    if model.config.kind == IN_CONTEXT:
        model = model.members[0]
    own = stored(model, task)
    if own is not None:
        return own
    alike = "bilstm" if model.config.kind == "bilstm" else "bert"
    return stored(Model(alike, paths.shipped("models") / alike, model.catalog), task)


def losses(models: Sequence[Model], task: Task) -> list[float] | None:
    """Each model's log loss on the sentences that all of them were measured on. None if one has no scores."""
    found = []
    for model in models:
        scores = _own_or_borrowed(model, task)
        if scores is None:
            return None
        found.append(np.minimum(scores, WORST_SCORE))
    shared = min(map(len, found))
    return [float(scores[:shared].mean()) for scores in found]


def weights(models: Sequence[Model], task: Task) -> list[float]:
    """The best model has the weight one. Another's is a power of the ratio of their losses, which suits any task."""
    found = losses(models, task) if len(models) > 1 else None
    if not found:
        return [1.0] * len(models)
    best = min(found)
    return [(best / loss) ** STEEPNESS if loss > best else 1.0 for loss in found]
