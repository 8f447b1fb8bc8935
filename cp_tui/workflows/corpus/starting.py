"""Starting to label a corpus: the models read all of it, and then it joins the study in one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.special import logsumexp

from cp_tui import levels
from cp_tui.errors import CpTuiError
from cp_tui.exchange import corpus_files, labelled_tables
from cp_tui.exchange.understanding import ReadOptions
from cp_tui.labelling import learner, planner
from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.settings import BY_UNIT
from cp_tui.notices import progress_bar, say
from cp_tui.predictors.core.base import CorpusReader
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, queue, steps
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted
from cp_tui.text.query import Query
from cp_tui.workflows.corpus import reading_rows
from cp_tui.workflows.models import own_models

DEFAULT_ERROR = Fraction(2, 100)
_MOST_DIMENSIONS, _VECTOR_BYTES = 256, 200 * 10**6


@dataclass(frozen=True)
class Request:
    file: Path
    task: Task
    models: Sequence[str] | None = None
    error: Fraction | None = None
    audit: bool = False
    language: str = "en"
    how: ReadOptions = field(default_factory=ReadOptions)


def start(study: Study, catalog: Catalog, request: Request) -> bool:
    """False if the study already had this corpus."""
    task = request.task
    label_lists.require_room(study, task)
    if task.is_a_labs_own and len(request.models or ()) > 1:
        raise CpTuiError("A table is read by one encoder.", "Name one in --models.")
    table = labelled_tables.read(request.file, task, request.how, request.audit) if task.is_a_labs_own else None
    blocks, content = (table.blocks, table.content) if table else _read_words(request)
    uid = digest(content, task.name, request.audit)
    if present := corpus.find(study):
        _carry_on(study, present, uid, request)
        return False
    models = [_model(study, catalog, name, task) for name in request.models or task.models]
    name = request.file.name.encode(errors="replace").decode()
    taggers = {model.name: model.fingerprint for model in models}
    labelling = Labelling(
        uid, task, name, blocks[-1].units.stop, request.audit, request.error or DEFAULT_ERROR, taggers
    )
    if table:
        features = reading_rows.evidence(labelling, models[0], table)
    else:
        features = Features.joined(_features(labelling, models, blocks), labelling.units)
    if labelling.audit:
        say(f"Learning the file's own way with {task.labels.noun}s...")
        features = learner.taught_by_the_file(features, len(task.labels.ids), BY_UNIT[labelling.noun])
    packed = [(block, features.only(block.units).packed()) for block in blocks]
    first = planner.first_step(study, labelling, features)
    with study.writing():
        if corpus.find(study):
            raise CpTuiError("Another process has just given this study a corpus.", "Run this again.")
        label_lists.store(study, task, models[0].config.base)
        corpus.add(study, labelling, packed)
        queue.add_step(study, first, after=0)
    return True


def _read_words(request: Request) -> tuple[list[Block], str]:
    audited = request.task.labels if request.audit else None
    blocks, content = corpus_files.read_blocks(request.file, request.language, request.how.wrapped, audited)
    sentences = sum(len(block.lengths) for block in blocks)
    say(f"Read {counted(blocks[-1].units.stop, 'word')} in {counted(sentences, 'sentence')}.")
    return blocks, content


def _model(study: Study, catalog: Catalog, name: str, task: Task) -> Model:
    if task.is_a_labs_own:
        return own_models.obtain(study, catalog, task, name)
    if not (model := catalog.find(name)):
        able = [each.name for each in catalog.installed().values() if task.name in each.config.tasks]
        raise CpTuiError(f"There is no model '{name}'.", f"For {task.name}, choose from {', '.join(able)}.")
    return model.require(task)


def _carry_on(study: Study, present: Labelling, uid: str, request: Request) -> None:
    elsewhere = "Start another study with --study NAME.db."
    if present.uid != uid:
        task = "--labels" if present.task.is_a_labs_own else f"--task {present.task.name}"
        how = f"{present.file} with {task}{' --check' if present.audit else ''}"
        raise CpTuiError(f"This study labels {how}, and a study has one corpus.", elsewhere)
    if request.models and {Path(name).name for name in request.models} != {Path(name).name for name in present.taggers}:
        raise CpTuiError(f"This study's corpus was read by {', '.join(present.taggers)}.", elsewhere)
    with study.writing():
        freeze = steps.freeze(study)
        if freeze and request.error not in (None, freeze.error):
            raise CpTuiError(
                f"The sample for a bound of {levels.percent(freeze.error)} has been drawn, so the bound is fixed.",
                elsewhere,
            )
        if request.error:
            corpus.set_error(study, request.error)
    if request.error not in (None, present.error):
        planner.Planner(study).estimate_again()


def _queries(block: Block) -> list[Query]:
    return [window for sentence in block.sentences() for window in sentence.query().in_windows()]


def _whole_text(blocks: Sequence[Block], model: Model, doing: str) -> Iterator[list[Query]]:
    with progress_bar(doing and f"{doing} with {model.name}", blocks[-1].units.stop) as advance:
        for block in blocks:
            yield _queries(block)
            advance(sum(block.lengths))


def _features(labelling: Labelling, models: Sequence[Model], blocks: Sequence[Block]) -> Iterator[Features]:
    """A block at a time, each cached as it is made, so that an interrupted run carries on."""
    task = labelling.task
    dimensions = min(_MOST_DIMENSIONS, _VECTOR_BYTES // labelling.units) // len(models)

    @cache
    def readers() -> list[CorpusReader]:
        return [model.predictor.reader(task.head, partial(_whole_text, blocks, model), dimensions) for model in models]

    def compute(block: Block, _missing: list[int]) -> Iterator[dict[int, Arrays]]:
        queries = _queries(block)
        log_p, vectors = zip(*(read(queries) for read in readers()), strict=True)
        cells = (cell for sentence in block.sentences() for cell in sentence.column(task.labels.column))
        given = [
            task.labels.ids.index(task.labels.read(c)) if labelling.audit and c != "_" else NO_LABEL for c in cells
        ]
        words = [word for query in queries for word in query.words]
        mean = logsumexp(log_p, axis=0) - np.log(len(models))
        mean[:, [not task.labels.is_offered(name, True) for name in task.labels.ids]] = -np.inf
        yield {0: Features.of(mean, np.concatenate(vectors, axis=1), words, np.array(given))}

    def of_block(block: Block) -> Features:
        key = digest(block.first_unit, *labelling.taggers.values())
        return Features(*cached(f"labelling-{labelling.uid}", [key], partial(compute, block))[0])

    yield of_block(blocks[0])  # A model may first show a bar of its own.
    with progress_bar("Labelling words", labelling.units, blocks[0].units.stop) as advance:
        for block in blocks[1:]:
            yield of_block(block)
            advance(sum(block.lengths))
