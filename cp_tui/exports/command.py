"""`export`: the whole study, its judgments, or its texts with their settled answers."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.exports import exporting, settled_items
from cp_tui.formats.base import DocumentFormat, LabelledCorpus
from cp_tui.formats.table import FORMAT as TABLE
from cp_tui.labelling.later_rows.file_order import in_file_order
from cp_tui.labelling.outcome import labelled_corpus
from cp_tui.labelling.results import LabellingStatus
from cp_tui.labelling.status.progress import labelling_status
from cp_tui.requests import TaskRequest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import items, rounds
from cp_tui.study.storage import destinations
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.tasks import task_named


@dataclass(frozen=True, kw_only=True)
class ExportRequest(TaskRequest):
    file: Path
    pseudonymise: bool = False
    labelled: bool = False
    number: int | None = None  # of the only round to write
    temporary: bool = False  # The caller reads the labelled file and deletes it, so it is not recorded.


class Exported(NamedTuple):
    kept: Path | None  # where the replaced file is kept, unless it was this study's own unchanged output
    status: LabellingStatus | None = None  # of a labelled corpus
    items: Counter[str] | None = None  # a round's, counted by the states in `settled_items`


def export(request: ExportRequest) -> Exported:
    if (request.task or request.number) and not request.labelled:
        raise CpTuiError("--task and --round choose what --labelled writes.", "Add that, or leave them out.")
    with request.open() as study, study.reading():
        if request.file.resolve() == study.path:
            raise CpTuiError(f"{request.file} is the study itself.", "Choose another name.")
        if not request.labelled:
            return Exported(exporting.export(study, request.file, request.pseudonymise))
        only = rounds.numbered(study, request.number) if request.number else None
        labelling, task = corpus.find(study), request.task_in(study)
        if labelling and not only and (not request.task or (task == labelling.task and task not in items.tasks(study))):
            labelled = in_file_order(study, labelled_corpus(study))
            return Exported(_save(request, labelling.format, labelled), labelling_status(study))
        task = label_lists.bound(study, task_named(only.task)) if only else task
        if task not in items.tasks(study):
            raise CpTuiError(
                f"{study.path} has no {task.name} items and no such corpus.", "`cp-tui status` shows what it has."
            )
        table, states = settled_items.table(study, task, only.uid if only else None)
        return Exported(_save(request, TABLE, table), items=states)


def _save(request: ExportRequest, document_format: DocumentFormat, labelled: LabelledCorpus) -> Path | None:
    record = None if request.temporary else WrittenFiles.of(request.path)
    with destinations.writing_file(request.file, record) as output:
        document_format.save(labelled, output.scratch, request.file.suffix.lower())
    return output.kept
