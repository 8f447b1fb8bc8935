"""What taggers make of a corpus's words."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
from scipy.special import logsumexp

from cp_tui.errors import CpTuiError
from cp_tui.labelling.learning.features import Features, given_labels
from cp_tui.labelling.models import default_models
from cp_tui.labelling.reading.job import Read, ToRead
from cp_tui.notices import progress_bar
from cp_tui.predictors.core.base import CorpusReader
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.tasks import UPOS, Task
from cp_tui.text.query import Query

_MOST_DIMENSIONS, _VECTOR_BYTES = 256, 200 * 10**6


def taggers_named(catalog: Catalog, task: Task, names: Sequence[str]) -> list[Model]:
    unknown = [name for name in names if not catalog.find(name)]
    if unknown:
        able = [each.name for each in catalog.installed().values() if task.name in each.config.tasks]
        raise CpTuiError(f"There is no model '{unknown[0]}'.", f"For {task.name}, choose from {', '.join(able)}.")
    return [model.require(task) for model in map(catalog.find, names) if model]


def read(job: ToRead) -> Read:
    named = [name for name in job.models if not label_lists.names_a_study(name)]  # A study brings only its answers.
    if not named and job.labelling.task.name != UPOS.name:
        advice = f"Brown's tags and their models are for English. --task {UPOS.name} suits any language."
        default_models.warn_unless_english(job.queries(), advice)
    taggers = taggers_named(job.catalog, job.labelling.task, named or job.labelling.task.models)
    fingerprints = {model.name: model.fingerprint for model in taggers}
    return Read(_features(job.labelling, taggers, job.blocks), fingerprints, taggers[0].config.base)


def _features(labelling: Labelling, taggers: Sequence[Model], blocks: Sequence[Block]) -> Features:
    """Each block is cached as it is made, so that an interrupted run carries on."""
    task = labelling.task
    dimensions = min(_MOST_DIMENSIONS, _VECTOR_BYTES // labelling.units) // len(taggers)

    def queries_of(block: Block) -> list[Query]:
        return [window for sentence in block.documents(labelling.format) for window in sentence.query().in_windows()]

    def whole_text(model: Model, doing: str) -> Iterator[list[Query]]:
        with progress_bar(doing and f"{doing} with {model.name}", labelling.units) as advance:
            for block in blocks:
                yield queries_of(block)
                advance(sum(block.lengths))

    @cache
    def readers() -> list[CorpusReader]:
        return [model.predictor.reader(task.head, partial(whole_text, model), dimensions) for model in taggers]

    def compute(block: Block, _missing: list[int]) -> Iterator[dict[int, Arrays]]:
        queries = queries_of(block)
        log_p, vectors = zip(*(read(queries) for read in readers()), strict=True)
        mean = logsumexp(log_p, axis=0) - np.log(len(taggers))
        mean[:, [not task.labels.is_offered(label, True) for label in task.labels.ids]] = -np.inf
        words = [word for query in queries for word in query.words]
        yield {0: Features.of(mean, np.concatenate(vectors, axis=1), words, given_labels(labelling, [block]))}

    def of_block(block: Block) -> Features:
        key = digest(block.first_unit, Features._fields, *(model.fingerprint for model in taggers))
        return Features(*cached(f"labelling-{labelling.uid}", [key], partial(compute, block))[0])

    def of_each_block() -> Iterator[Features]:
        yield of_block(blocks[0])  # A model may first show a bar of its own.
        with progress_bar("Labelling words", labelling.units, blocks[0].units.stop) as advance:
            for block in blocks[1:]:
                yield of_block(block)
                advance(sum(block.lengths))

    return Features.joined(of_each_block(), labelling.units)
