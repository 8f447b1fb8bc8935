"""`label`: a corpus joins the study in one transaction, as a rule after the models have read it.

What needs torch is imported late, since a table can open on the screen before its model has loaded.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.formats import format_for
from cp_tui.formats.base import Document, DocumentFormat
from cp_tui.labelling import terms
from cp_tui.labelling.keeping import brought, keeping, own_list
from cp_tui.labelling.later_rows import carrying_over, matching
from cp_tui.labelling.models.encoder_names import encoder_named, may_read_in_int8
from cp_tui.labelling.planning import opening
from cp_tui.labelling.reading.job import Ready, ToRead, row_model_name
from cp_tui.labelling.results import LabellingStatus
from cp_tui.labelling.status.progress import labelling_status
from cp_tui.labelling.terms import Terms
from cp_tui.notices import Listener, listening, say
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.encoders import fetching
from cp_tui.requests import AddingRequest, back_up_first
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, earlier_work, waiting
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import CONFIDENCE, ReadOptions
from cp_tui.tasks import OWN_LABELS, UPOS, Task
from cp_tui.tasks.own_labels import is_own, require_writable
from cp_tui.text import conllu, files

DEFAULT_ERROR = Fraction(2, 100)
_ELSEWHERE = "Start another study with --study NAME.db."


@dataclass(frozen=True, kw_only=True)
class LabelRequest(AddingRequest):
    file: Path
    terms: Terms = field(default_factory=Terms)
    name: str = ""  # what to call the corpus, if not by its file's name
    audit: bool = False
    keep_labels: bool = False
    annotator: str | None = None  # who gave the kept labels for which the file names nobody
    several: bool = False
    at_once: bool = False  # A table is left for its model to read while people answer.

    @property
    def corpus_name(self) -> str:
        return (self.name or self.file.name).encode(errors="replace").decode()

    def default_task(self, study: Study | None) -> Task:
        present = study and corpus.find(study)
        return present.task if present else UPOS

    def task_in(self, study: Study | None) -> Task:
        """A file whose labels are wanted supplies their list too, unless something else does."""
        is_a_treebank = conllu.is_conllu(self.file) and not self.several
        unbound = self.task or (UPOS if is_a_treebank else OWN_LABELS)
        has_a_list = self.labels_file or any(map(label_lists.names_a_study, self.models or ()))
        if has_a_list or not (self.audit or self.keep_labels) or not is_own(unbound) or (study and corpus.find(study)):
            return super().task_in(study)
        if study and study.settings.labels:
            return label_lists.bound(study, unbound)
        how = replace(self.how, several=self.several)
        return own_list.task_from(self.file, self.name or self.file.name, unbound, self._column_for(unbound), how)


class _Read(NamedTuple):
    blocks: list[Block]
    textless: int
    content: str  # a hash of it all


def label(request: LabelRequest) -> LabellingStatus:
    terms.require_blind(request.terms.overlap, request.terms.suggest)
    if request.audit and request.keep_labels:
        raise CpTuiError("--check doubts the file's labels, and --keep-labels takes them as answers.", "Give one.")
    request = replace(request, several=request.several or _its_model_gives_several(request))
    with request.open_to_add() as study:
        request = _as_the_study_began(request, corpus.find(study))
        task = request.task_in(study)
        stored_as = format_for(request.file, task)
        _require_a_sound_job(request, task)
        how = replace(request.how, several=request.several, keeps_labels=request.keep_labels)
        to_keep = _labels_to_keep(request, task, how)
        read = _in_blocks(request.file, stored_as, stored_as.read(request.file, task, how, request.audit))
        uid = _uid(read, task, request)
        present = corpus.find(study)
        if present and to_keep and _differs_only_in_labels(study, present, request, task, _documents(read, stored_as)):
            uid = present.uid
        if present:
            if present.uid == uid or not _add_new_rows(study, present, request, task, stored_as, read):
                _carry_on(study, present, request)
        else:
            _start(study, request, task, stored_as, read, uid)
        if to_keep:
            say("\n".join(keeping.keep(study, to_keep)))
        return labelling_status(study)


def _labels_to_keep(request: LabelRequest, task: Task, how: ReadOptions) -> brought.Brought | None:
    if not request.keep_labels:
        return None
    with listening(Listener()):  # The file is described when it is read as the corpus.
        return brought.read(request.file, task, how, request.annotator, request.labels_file, request.name)


def _differs_only_in_labels(
    study: Study, present: Labelling, request: LabelRequest, task: Task, documents: Iterable[Document]
) -> bool:
    is_the_same_job = (present.task.name, present.several, present.audit) == (task.name, request.several, False)
    return is_the_same_job and matching.have_the_same_texts(present, corpus.documents(study, present), documents)


def _uid(read: _Read, task: Task, request: LabelRequest) -> str:
    several = ["several"] if request.several else []
    return digest(read.content, task.name, request.audit, *several)


def _as_the_study_began(request: LabelRequest, present: Labelling | None) -> LabelRequest:
    """--check and --several need not be given again."""
    if not present:
        return request
    return replace(request, audit=request.audit or present.audit, several=request.several or present.several)


def _its_model_gives_several(request: LabelRequest) -> bool:
    """An older study that brings its labels along also brings the rule for how many a row may have."""
    older = next(filter(label_lists.names_a_study, request.models or ()), None)
    if request.labels_file or not older:
        return False
    with Study.open(Path(older), upgrade=False) as other:
        theirs = corpus.find(other)
        return bool(theirs and theirs.several)


def _require_a_sound_job(request: LabelRequest, task: Task) -> None:
    if CONFIDENCE in request.how.columns and (not request.audit or request.several or task.name != OWN_LABELS.name):
        raise CpTuiError("A confidence is that of the one label that a table's row came with.", "It needs --check.")
    if request.several and task.name != OWN_LABELS.name:
        raise CpTuiError("--several is for the rows of a table.", "Give --labels, and no --task.")
    require_writable(task, request.several)


def _in_blocks(file: Path, stored_as: DocumentFormat, documents: Iterable[Document]) -> _Read:
    blocks, content, most = [], hashlib.sha256(), limits.CORPUS_UNITS[stored_as.unit]
    gathered: list[Document] = []
    first = units = textless = 0
    for document in documents:
        units = units + len(document)
        if units > most:
            problem = f"a corpus may have {most:,} {stored_as.unit}s. Divide the file before this line."
            raise files.fault(file, document.first_line, problem)
        gathered.append(document)
        textless += stored_as.textless(document)
        content.update(document.text.encode())
        if units - first >= stored_as.block_units:
            blocks.append(Block.of(first, gathered))
            first, gathered = units, []
    return _Read([*blocks, Block.of(first, gathered)] if gathered else blocks, textless, content.hexdigest())


def _documents(read: _Read, stored_as: DocumentFormat) -> Iterator[Document]:
    return (document for block in read.blocks for document in block.documents(stored_as))


def _start(study: Study, request: LabelRequest, task: Task, stored_as: DocumentFormat, read: _Read, uid: str) -> None:
    labelling = Labelling(
        uid=uid,
        task=task,
        format=stored_as,
        file=request.corpus_name,
        units=read.blocks[-1].units.stop,
        audit=request.audit,
        error=DEFAULT_ERROR,
        taggers={},
        first_ids=task.labels.ids,
        textless=read.textless,
        several=request.several,
        has_confidences=CONFIDENCE in request.how.columns,
        random_value=corpus.new_random_value() if request.seed is None else "",
    )
    labelling = replace(labelling, tune=terms.can_be_tuned(labelling, _documents(read, stored_as)))
    labelling = request.terms.applied_to(labelling)
    if request.terms.tune:
        terms.require_tunable(labelling, _documents(read, stored_as))
    terms.require_columns(labelling, _documents(read, stored_as))
    repeats = corpus.repeats_among(_documents(read, stored_as), labelling)
    if repeats:
        units, answer = f"{labelling.noun.capitalize()}s", labelling.kind.noun
        say(f"{units} that repeat an earlier one, and will share its {answer}: {len(repeats):,}.")
    job = ToRead(study, Catalog.from_environment(), labelling, request.models or (), read.blocks)
    if request.at_once and labelling.kind.has_an_encoder:
        ready = _unread(job, repeats, request.terms.pilot)
    else:
        from cp_tui.labelling.reading import first_reading

        ready = first_reading.read_all(job, repeats, request.terms.pilot, request.keep_labels)
    carried = carrying_over.found_for(study, labelling, _documents(read, stored_as), request.models or ())
    plans_later = carried and not request.terms.pilot and not ready.labelling.is_unread
    back_up_first(study)
    with study.writing():
        if corpus.find(study):
            raise CpTuiError("Another process has just given this study a corpus.", "Run this again.")
        label_lists.store(study, task, ready.encoder)
        if labelling.kind.has_an_encoder:
            int8 = all(may_read_in_int8(name, ready.encoder) for name in ready.labelling.taggers)
            study.configure({"int8": int8})
        study.configure({"file_columns": dict(request.how.columns), "file_sheet": request.how.sheet or ""})
        corpus.add(study, ready.labelling, ready.blocks)
        corpus.set_repeats(study, repeats)
        if carried:
            carrying_over.store(study, carried)
        if not plans_later:
            waiting.add_step(study, ready.first_step, corpus.require(study), after=0)
    if carried:
        carrying_over.tell(carried, labelling)
    if plans_later:  # The first step was planned without those answers.
        from cp_tui.labelling.planning.planner import Planner

        Planner(study).plan_again()


def _unread(job: ToRead, repeats: Mapping[int, int], pilot: int) -> Ready:
    """The model's files are fetched now, so that a wrong name is found before anyone answers."""
    labelling, queries = job.labelling, job.queries()
    name = row_model_name(job.models, queries)
    if label_lists.names_a_study(name):
        with Study.open(Path(name), upgrade=False) as older:
            name, encoder = str(older.path), older.settings.encoder
    else:
        encoder = encoder_named(job.catalog, name.removesuffix(HALF))
        name = encoder if Path(name).is_dir() else name
    fetching.locate_with_modules(encoder)
    units = opening.next_units(labelling, job.study.settings.seed, repeats, (), pilot)
    chances = opening.by_shared_words(labelling, [queries[unit].marked_text for unit in units])
    first = opening.batch(labelling, units, chances, bool(pilot))
    return Ready(
        replace(labelling, taggers={name: ""}), [(block, zlib.compress(b"")) for block in job.blocks], encoder, first
    )


def _has_another_corpus(present: Labelling) -> CpTuiError:
    task = "--labels" if present.task.name == OWN_LABELS.name else f"--task {present.task.name}"
    how = f"{present.file} with {task}"
    if present.audit:
        how += " --check"
    if present.several:
        how += " --several"
    return CpTuiError(f"This study labels {how}, and a study has one corpus.", _ELSEWHERE)


def _add_new_rows(
    study: Study, present: Labelling, request: LabelRequest, task: Task, stored_as: DocumentFormat, read: _Read
) -> bool:
    """Returns False if they have been added already."""
    job = (task.name, stored_as.name, request.audit, request.several)
    if job != (present.task.name, present.format.name, present.audit, present.several):
        raise _has_another_corpus(present)
    own, theirs = list(corpus.documents(study, present)), list(_documents(read, stored_as))
    found = matching.arranged(present, own, theirs, request.corpus_name)
    if not found:
        raise _has_another_corpus(present)
    if found.file_order:
        read = _in_blocks(request.file, stored_as, found.documents)
    uid = _uid(read, task, request)
    if uid == present.uid and found.file_order == earlier_work.file_order(study):
        return False
    if len(own) == len(theirs):
        raise CpTuiError(
            f"{request.corpus_name} has no new {present.format.document}s, and differs from the study's file in its "
            "order or in what stands beside the texts.",
            f"A study has one corpus, so give {present.file} as it was, or this file once it has grown.",
        )
    from cp_tui.labelling.later_rows import growing

    _settle_the_models(study, present, replace(request, at_once=False))
    present = replace(present, taggers=corpus.require(study).taggers)
    grown = replace(
        present, uid=uid, file=request.corpus_name, units=read.blocks[-1].units.stop, textless=read.textless
    )
    terms.require_columns(request.terms.applied_to(grown), found.documents)
    growing.grow(study, present, grown, read.blocks, found.file_order, request.models or ())
    terms.change(study, replace(request.terms, again=False))
    return True


def _settle_the_models(study: Study, present: Labelling, request: LabelRequest) -> None:
    """Only a corpus that is still unread can take another model."""
    if present.is_unread and (not request.at_once or set(request.models or ()) - set(present.taggers)):
        from cp_tui.labelling.reading import first_reading

        first_reading.read_the_rest(study, row_model_name(request.models, ()) if request.models else None)
    elif {Path(name).name for name in request.models or ()} - {Path(name).name for name in present.taggers}:
        raise CpTuiError(f"This study's corpus was read by {', '.join(present.taggers)}.", _ELSEWHERE)


def _carry_on(study: Study, present: Labelling, request: LabelRequest) -> None:
    _settle_the_models(study, present, request)
    if not terms.change(study, request.terms):
        say("The study has this corpus already, and carries on with it.")
