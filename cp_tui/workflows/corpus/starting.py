"""`label`: the models read all of a corpus, and then it joins the study in one transaction."""

import functools
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.labelling_status import labelling_status
from cp_tui.evaluation.results.corpus_status import LabellingStatus
from cp_tui.formats import format_for
from cp_tui.formats.base import Document, DocumentFormat
from cp_tui.labelling import learner
from cp_tui.labelling.entity_learning import SENTENCE
from cp_tui.labelling.features import Features
from cp_tui.labelling.planner import learning_for
from cp_tui.labelling.planning import Answered, Situation
from cp_tui.labelling.settings import for_the_learner
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks import ANSWERS, ENTITIES, OWN_LABELS, TAGS, UPOS, Task
from cp_tui.text import files
from cp_tui.workflows.corpus import own_file, own_word_features, question_features, row_features, terms, word_features
from cp_tui.workflows.corpus.reading import ToRead
from cp_tui.workflows.corpus.terms import Terms
from cp_tui.workflows.requests import AddingRequest, back_up_first

DEFAULT_ERROR = Fraction(2, 100)
_ELSEWHERE = "Start another study with --study NAME.db."
_READERS = {
    OWN_LABELS.name: row_features.read,
    TAGS.name: own_word_features.read,
    ENTITIES.name: own_word_features.read,
    ANSWERS.name: question_features.read,
}


@dataclass(frozen=True, kw_only=True)
class LabelRequest(AddingRequest):
    file: Path
    terms: Terms = field(default_factory=Terms)
    audit: bool = False

    def default_task(self, study: Study | None) -> Task:
        present = study and corpus.find(study)
        return present.task if present else UPOS


class _Read(NamedTuple):
    blocks: list[Block]
    lines: list[int]  # where each document starts
    content: str  # a hash of it all


def label(request: LabelRequest) -> LabellingStatus:
    terms.require_blind(request.terms.overlap, request.terms.suggest)
    with request.open_to_add() as study:
        task = request.task_in(study)
        stored_as = format_for(request.file, task)
        read = _in_blocks(request.file, stored_as, stored_as.read(request.file, task, request.how, request.audit))
        uid = digest(read.content, task.name, request.audit)
        if present := corpus.find(study):
            is_alike = (present.task.name, present.audit) == (task.name, request.audit)
            if present.uid != uid and not (
                is_alike and own_file.was_read_otherwise(study, present, request.file, [*_documents(read, stored_as)])
            ):
                raise _has_another_corpus(present)
            _carry_on(study, present, request)
        else:
            _start(study, request, task, stored_as, read, uid)
        return labelling_status(study)


def _in_blocks(file: Path, stored_as: DocumentFormat, documents: Iterable[Document]) -> _Read:
    blocks, lines, content, most = [], [], hashlib.sha256(), limits.CORPUS_UNITS[stored_as.unit]
    gathered: list[Document] = []
    first = units = 0
    for document in documents:
        if (units := units + len(document)) > most:
            problem = f"a corpus may have {most:,} {stored_as.unit}s. Divide the file before this line."
            raise files.fault(file, document.first_line, problem)
        gathered.append(document)
        lines.append(document.first_line)
        content.update(document.text.encode())
        if units - first >= stored_as.block_units:
            blocks.append(Block.of(first, gathered))
            first, gathered = units, []
    return _Read([*blocks, Block.of(first, gathered)] if gathered else blocks, lines, content.hexdigest())


def _documents(read: _Read, stored_as: DocumentFormat) -> Iterator[Document]:
    return (document for block in read.blocks for document in block.documents(stored_as))


def _start(study: Study, request: LabelRequest, task: Task, stored_as: DocumentFormat, read: _Read, uid: str) -> None:
    labelling = Labelling(
        uid=uid,
        task=task,
        format=stored_as,
        file=request.file.name.encode(errors="replace").decode(),
        units=read.blocks[-1].units.stop,
        audit=request.audit,
        error=DEFAULT_ERROR,
        taggers={},
        suggest=task.name == ENTITIES.name and request.terms.overlap != 2,
        first_ids=task.labels.ids,
    )
    labelling = request.terms.applied_to(labelling)
    terms.require_columns(labelling, _documents(read, stored_as))
    if repeats := corpus.repeats_among(_documents(read, stored_as), labelling):
        say(f"Rows that repeat an earlier one, and will share its label: {len(repeats):,}.")
    job = ToRead(study, Catalog.from_environment(), labelling, request.models or (), read.blocks, read.lines)
    features, fingerprints, encoder = _READERS.get(task.name, word_features.read)(job)
    labelling = replace(labelling, taggers=fingerprints)
    if labelling.audit and task is not ANSWERS:
        say(f"Training on the {task.labels.noun}s in {labelling.file}...")
        features = learner.taught_by_the_file(
            features, len(learning_for(labelling).outputs(task.labels.ids)), for_the_learner(labelling)
        )
    packed = [(block, features.only(_rows_of(block, features, task)).packed()) for block in read.blocks]
    queries = functools.cache(lambda: [each.query() for each in job.documents()])
    learning = learning_for(labelling)(labelling, features, {}, queries)
    situation = Situation(learning, repeats, Answered(), study.settings.seed)
    first = situation.pilot(request.terms.pilot, []) if request.terms.pilot else situation.next_step()
    back_up_first(study)
    with study.writing():
        if corpus.find(study):
            raise CpTuiError("Another process has just given this study a corpus.", "Run this again.")
        label_lists.store(study, task, encoder)
        corpus.add(study, labelling, packed)
        corpus.set_repeats(study, repeats)
        waiting.add_step(study, first, corpus.require(study), after=0)


def _rows_of(block: Block, features: Features, task: Task) -> slice:
    """The features of entities have a row for each word, and all others one for each unit."""
    if task.name != ENTITIES.name:
        return block.units
    return slice(*features.spelling[:, SENTENCE].searchsorted([block.units.start, block.units.stop]))


def _has_another_corpus(present: Labelling) -> CpTuiError:
    task = "--labels" if present.task.name == OWN_LABELS.name else f"--task {present.task.name}"
    how = f"{present.file} with {task}{' --check' if present.audit else ''}"
    return CpTuiError(f"This study labels {how}, and a study has one corpus.", _ELSEWHERE)


def _carry_on(study: Study, present: Labelling, request: LabelRequest) -> None:
    if {Path(name).name for name in request.models or ()} - {Path(name).name for name in present.taggers}:
        raise CpTuiError(f"This study's corpus was read by {', '.join(present.taggers)}.", _ELSEWHERE)
    if not terms.change(study, request.terms):
        say("The study has this corpus already, and carries on with it.")
