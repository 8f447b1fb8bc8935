"""Every word's score for a study's items, kept in the account's cache.

A study stores only an item's best words. The size of a larger set, or the score of a rarer answer, is looked up here,
since loading a model to find it would take longer than all the rest of a report.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from cp_tui.notices import in_chunks
from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.seeding import digest
from cp_tui.tasks import Task
from cp_tui.tasks.word import WORDS
from cp_tui.text.query import Query

_MOST_ITEMS = 2_000  # More at once would take gigabytes, and push everything else out of the cache.
_ITEMS_IN_MEMORY = 256


def is_worth_caching(task: Task, item_count: int) -> bool:
    return task.labels is WORDS and item_count <= _MOST_ITEMS


def cached_distributions(
    model: Model, task: Task, queries: Sequence[Query], doing: str = ""
) -> Iterator[list[Distribution]]:
    """Yields what `distributions` does, and loads the model only if the cache lacks a query."""
    name = f"{model.fingerprint}-{task.head}-scores"
    words = model.catalog.once(name, partial(_words, name, model, task))
    for chunk in in_chunks(doing and f"{doing} ({model.name})", queries, _ITEMS_IN_MEMORY):
        for rows in cached(name, [digest(repr(query)) for query in chunk], partial(_scores, model, task, chunk)):
            yield [Distribution(words, scores) for scores in rows]


def _scores(model: Model, task: Task, queries: Sequence[Query], missing: list[int]) -> Iterator[dict[int, Arrays]]:
    found = distributions(model, task, [queries[number] for number in missing])
    yield {number: tuple(each.scores for each in answers) for number, answers in zip(missing, found, strict=True)}


def _words(name: str, model: Model, task: Task) -> OutputLabels:
    def list_them(_missing: list[int]) -> Iterator[dict[int, Arrays]]:
        text = "\n".join(model.require(task).predictor.labels(task))
        yield {0: (np.frombuffer(text.encode(), np.uint8),)}

    ((encoded,),) = cached(name, ["words"], list_them)
    return OutputLabels(encoded.tobytes().decode().split("\n"))
