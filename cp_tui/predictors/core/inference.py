"""Running a model over many queries, a chunk at a time so that memory use stays constant."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from cp_tui.notices import T, progress_bar
from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.phrases import best_phrases
from cp_tui.tasks import Task
from cp_tui.tasks.span import PHRASES
from cp_tui.text.query import Query

_CELLS_FOR_A_QUERY = 60_000  # Cells are asked tokens times labels, and one blank has about this many words.


def distributions(model: Model, task: Task, queries: Sequence[Query], doing: str = "") -> Iterator[list[Distribution]]:
    """For each query in turn, a distribution for each of its answers. `doing` labels a progress bar."""
    if not queries:
        return
    predictor = model.require(task).predictor
    labels = predictor.labels(task)
    if not model.reads_context:  # Such a model was calibrated on sentences without their context.
        queries = [replace(query, context=None) if query.context else query for query in queries]

    def load(query: Query) -> float:
        return len(query.asked) * len(labels) / _CELLS_FOR_A_QUERY

    with progress_bar(doing and f"{doing} ({model.name})", len(queries)) as advance:
        for chunk in in_batches(queries, load, predictor.queries_at_once):
            own = predictor.own_distributions(chunk)
            if own is not None:
                yield from ([each] for each in own)
                advance(len(chunk))
                continue
            for query, log_probabilities in zip(chunk, predictor.predict_in_parts(task.head, chunk), strict=True):
                scores = 0.0 - log_probabilities
                if task.labels is PHRASES:
                    yield [best_phrases(labels, scores)]
                elif query.options:
                    yield [Distribution(OutputLabels(labels[: len(query.options)]), scores[0, : len(query.options)])]
                else:
                    yield [Distribution(labels, row) for row in scores]
            advance(len(chunk))


def in_batches(items: Iterable[T], load: Callable[[T], float], most: int) -> Iterator[list[T]]:
    """Yields batches that end once their load reaches `most`. Each item's load counts as at least one."""
    batch, total = [], 0.0
    for item in items:
        batch.append(item)
        total += max(1, load(item))
        if total >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
