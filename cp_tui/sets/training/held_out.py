"""A newly trained model beside a shipped one, on the same held-out sentences and at the same level."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from cp_tui import paths
from cp_tui.corpora.corpus import Corpus
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores, folders
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.sets.training import inventory
from cp_tui.sets.training.results import Performance, TaskFigures
from cp_tui.tasks import Task, task_named
from cp_tui.text.context import DOCUMENT

_MOST_SENTENCES = 1_000
_MOST_TASKS = 2  # A model's first two are usually word and pos, which share one pass.


class _Tested(NamedTuple):
    performance: Performance
    ranks: np.ndarray  # of each right answer


def description(corpus: Corpus) -> str:
    if corpus.is_known_text:
        return f"{corpus.title}'s test sentences"
    return "sentences of your file that were kept from training"


def figures(model: Model, corpus: Corpus) -> list[TaskFigures]:
    names = model.config.tasks[:_MOST_TASKS]
    count = min([_MOST_SENTENCES, *(model.config.calibration[name] for name in names)])
    found = (_figures_for(model, task_named(name), corpus, count) for name in names)
    return [each for each in found if each]


def _figures_for(model: Model, task: Task, corpus: Corpus, count: int) -> TaskFigures | None:
    splits = corpus.splits(model.config.split)
    sentences = splits.test or splits.development  # A treebank has no test split.
    chosen = list(islice(_drawing(model).examples(task, corpus, sentences, task.scope.scored_count), count))
    if not chosen:
        return None
    trained = _tested(model, task, corpus, chosen)
    found = TaskFigures(
        task=task.name,
        noun=task.labels.noun,
        confidence=float(task.confidence),
        sentences=len(chosen),
        trained=trained.performance,
    )
    rival = _shipped_rival(model, task)
    if not rival:
        return found
    try:
        shipped = _tested(rival, task, corpus, chosen)
    except CpTuiError as error:  # A fault of the shipped model must not cost the run.
        say(f"The shipped {rival.name} is left out of the comparison. {error}")
        return found
    found.shipped_name = rival.name
    found.shipped = shipped.performance
    found.wins = int(np.sum(trained.ranks < shipped.ranks))
    found.losses = int(np.sum(trained.ranks > shipped.ranks))
    return found


def _drawing(model: Model) -> Drawing:
    return Drawing(DOCUMENT) if model.config.kind == IN_CONTEXT else AS_TRAINED


def _shipped_rival(model: Model, task: Task) -> Model | None:
    """The model's namesake, or else one of its kind on the same pretrained weights, or else a BiLSTM."""
    shipped = [Model(folder.name, folder, model.catalog) for folder in folders.models_in(paths.shipped("models"))]
    config = model.config
    namesakes = [each for each in shipped if each.name == model.name.removesuffix(folders.QUICK)]
    alike = [
        each for each in shipped if config.base and (each.config.kind, each.config.base) == (config.kind, config.base)
    ]
    bilstms = [each for each in shipped if each.name.startswith("bilstm")]
    for rival in [*namesakes, *alike, *bilstms]:
        # A model from another split has trained on some of these sentences.
        same_terms = rival.config.split == config.split and _drawing(rival) == _drawing(model)
        if same_terms and task.name in rival.config.tasks and inventory.is_downloaded(rival.folder):
            return rival
    return None


def _threshold(model: Model, task: Task, corpus: Corpus) -> float:
    units = task.scope.scored_count
    if corpus.is_known_text:
        scores = corpus_scores.obtain(model, task, units, drawing=_drawing(model))
    else:  # The shipped calibration is for another treebank, and would promise nothing here.
        chosen = list(corpus_scores.calibration_examples(model, task, units, corpus))
        scores = corpus_scores.score_examples(model, task, chosen, "Calibrating on your file")
    return scores.pooled().threshold(task.confidence)


def _tested(model: Model, task: Task, corpus: Corpus, chosen: Sequence[Example]) -> _Tested:
    threshold = _threshold(model, task, corpus)
    predicted = distributions(model, task, [example.query for example in chosen], f"Testing {task.name}")
    rows = []
    for example, found in zip(chosen, predicted, strict=True):
        for distribution, answer in zip(found, example.answers, strict=True):
            rows.append((distribution.rank(answer), distribution.score(answer), distribution.size(threshold)))
    ranks, scores, sizes = np.array(rows).T
    is_everything = threshold == np.inf
    performance = Performance(
        accuracy=float(np.mean(ranks == 1)),
        coverage=float(np.mean(scores <= threshold)),
        median_size=None if is_everything else float(np.median(sizes)),
        mean_size=None if is_everything else float(np.mean(sizes)),
    )
    return _Tested(performance, ranks)
