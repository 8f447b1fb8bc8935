"""Turning a model's full distribution into the little that a study stores."""

import math
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from cp_tui.notices import in_chunks, progress_bar
from cp_tui.predictors.core import development
from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.inference import distributions
from cp_tui.sets.models.cached_scores import cached_distributions, is_worth_caching
from cp_tui.sets.models.study_models import ModelInUse
from cp_tui.sets.preparing import candidates
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import STORED_LABELS, Prediction, pack_labels
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task


def add_exact_figures(
    prediction: Prediction, distribution: Distribution, labels: Iterable[str], thresholds: Iterable[float]
) -> None:
    """Record the scores and sizes that the best labels alone cannot give."""
    known = prediction.known_scores()
    # A second run can differ in the last bit. The tail must still sort after the stored labels.
    for label in set(labels) - known.keys():
        prediction.tail_scores[label] = max(distribution.score(label), prediction.scores[-1])
    if not prediction.complete and not prediction.profile:
        prediction.profile = array("f", np.sort(distribution.scores)[np.array(prediction.profile_ranks) - 1].tolist())
    # The size of the set that just holds a label is that label's rank.
    for threshold in (*thresholds, *prediction.tail_scores.values()):
        if math.isnan(prediction.size(threshold)):
            prediction.tail_sizes[threshold] = max(distribution.size(threshold), len(prediction.scores))


def predict(
    task: Task,
    in_use: Sequence[ModelInUse],
    items: Sequence[Item],
    thresholds: Mapping[str, Collection[float]],
    answers: Mapping[str, Collection[str]],
    settings: Settings,
) -> list[Prediction]:
    """Predict each item with each model, and choose the rows of items that have none.

    `thresholds` (by model) and `answers` (by item) say which exact figures will be needed.
    """
    if not items:
        return []
    predictions = []
    lexicon = None if task.labels.closed else next(filter(None, (each.model.lexicon for each in in_use)), None)
    on_screen = {each.stored.name: each.model for each in in_use if each.stored.on_screen}
    weights = dict(zip(on_screen, development.weights(list(on_screen.values()), task), strict=True))
    with progress_bar(f"Predicting with {', '.join(each.model.name for each in in_use)}", len(items)) as advance:
        streams = [_stream(task, each, items) for each in in_use]
        for item, results in zip(items, zip(*streams, strict=True), strict=True):
            if not item.candidates:
                pairs = zip(in_use, results, strict=True)
                shown = {each.stored.name: distribution for each, (_, distribution) in pairs if each.stored.on_screen}
                candidates.choose(task, item, shown, weights, lexicon, settings)
            labels = [*item.candidates, *answers.get(item.uid, ()), *filter(None, [item.original])]
            for prediction, distribution in results:
                add_exact_figures(prediction, distribution, labels, thresholds.get(prediction.model, ()))
                predictions.append(prediction)
            advance(1)
    return predictions


def _stream(task: Task, in_use: ModelInUse, items: Sequence[Item]) -> Iterator[tuple[Prediction, Distribution]]:
    run = cached_distributions if is_worth_caching(task, len(items)) else distributions
    for chunk in in_chunks("", items, in_use.model.predictor.queries_at_once):
        queries = [item.query for item in chunk]
        found = list(chain.from_iterable(run(in_use.model, task, queries)))
        attention = in_use.model.predictor.attention(task.head, queries)
        for number, (item, distribution) in enumerate(zip(chunk, found, strict=True)):
            labels, scores = distribution.best(STORED_LABELS)
            weights = [round(weight, 4) for weight in attention[number].tolist()] if attention else None
            prediction = Prediction(
                item=item.uid,
                model=in_use.stored.uid,
                label_count=len(distribution.scores),
                packed_labels=pack_labels(labels),
                scores=array("f", scores.tolist()),
                attention=weights,
            )
            yield prediction, distribution
