"""Turning a model's full distribution into the little that a study stores."""

import math
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from cp_tui.analysis.lineup import Member
from cp_tui.predictors.base import Distribution
from cp_tui.predictors.inference import QUERIES_AT_ONCE, distributions
from cp_tui.progress import progress
from cp_tui.seeding import shuffled
from cp_tui.study.items import Item
from cp_tui.study.predictions import STORED_LABELS, Prediction, pack_labels
from cp_tui.tasks import Task

ROWS = 10


def add_exact_figures(
    prediction: Prediction, distribution: Distribution, labels: Iterable[str], thresholds: Iterable[float]
) -> None:
    """Record the scores and sizes that the best labels alone cannot give."""
    known = prediction.known_scores()
    # A second run can differ in the last bit. The tail must still sort after the stored labels.
    for label in set(labels) - known.keys():
        prediction.tail_scores[label] = max(distribution.score(label), prediction.scores[-1])
    for threshold in thresholds:
        if math.isnan(prediction.size(threshold)):
            prediction.tail_sizes[threshold] = max(distribution.size(threshold), len(prediction.scores))


def interleave(rankings: Sequence[Sequence[str]]) -> list[str]:
    """The models take turns to add their best label that is not yet a row."""
    rows: list[str] = []
    for turn in range(ROWS * len(rankings)):
        rows += [label for label in rankings[turn % len(rankings)][: ROWS + 1] if label not in rows][:1]
    return rows[:ROWS]


def predict(
    task: Task,
    members: Sequence[Member],
    items: Sequence[Item],
    thresholds: Mapping[str, Collection[float]],
    answers: Mapping[str, Collection[str]],
    seed: int,
) -> list[Prediction]:
    """Predict each item with each member, and choose the rows of items that have none.

    `thresholds` (by model) and `answers` (by item) say which exact figures will be needed.
    """
    if not items:
        return []
    predictions = []
    with progress(f"Predicting with {', '.join(member.model.name for member in members)}", len(items)) as advance:
        streams = [_stream(task, member, items) for member in members]
        for item, results in zip(items, zip(*streams, strict=True), strict=True):
            if not item.candidates:
                best = {
                    m.stored.uid: made.labels
                    for m, (made, _) in zip(members, results, strict=True)
                    if m.stored.on_screen
                }
                names = {member.stored.name: member.stored.uid for member in members if member.stored.on_screen}
                item.suppliers = shuffled(names, "lead", seed, item.uid)
                item.candidates = interleave([best[names[name]] for name in item.suppliers])
            labels = [*item.candidates, *answers.get(item.uid, ()), *filter(None, [item.original])]
            for prediction, distribution in results:
                add_exact_figures(prediction, distribution, labels, thresholds.get(prediction.model, ()))
                predictions.append(prediction)
            advance(1)
    return predictions


def _stream(task: Task, member: Member, items: Sequence[Item]) -> Iterator[tuple[Prediction, Distribution]]:
    for start in range(0, len(items), QUERIES_AT_ONCE):
        chunk = items[start : start + QUERIES_AT_ONCE]
        queries = [item.query for item in chunk]
        found = list(chain.from_iterable(distributions(member.model, task, queries)))
        attention = member.model.predictor.attention(task.head, queries)
        for number, (item, distribution) in enumerate(zip(chunk, found, strict=True)):
            labels, scores = distribution.best(STORED_LABELS)
            weights = [round(weight, 4) for weight in attention[number].tolist()] if attention else None
            stored = (len(distribution.scores), pack_labels(labels), array("f", scores.tolist()), weights)
            yield Prediction(item.uid, member.stored.uid, *stored), distribution
