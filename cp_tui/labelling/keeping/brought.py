"""The labels that a file brings, and what the file says about where each came from."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.formats import format_for
from cp_tui.formats.base import BesideALabel, Document, DocumentFormat
from cp_tui.labelling.keeping.own_list import with_any_labels
from cp_tui.study.people.names import tidy_name
from cp_tui.tables import label_files
from cp_tui.tables.cells import as_text
from cp_tui.tables.understanding import LABEL, ReadOptions, plain_name
from cp_tui.tasks import Task

FROM_A_MODEL = (
    "the file marks them as a model's or as audited, and not as a person's. Where a person did give the label, write "
    "person under labelled_by"
)
FROM_ELSEWHERE = "labelled_by does not say person. If that column names people, add --columns annotator=labelled_by"
FROM_A_SIMULATION = "they were simulated"
UNSETTLED = "their study had not settled them, so they may be disputed, or older than one of its labels"
BLANK = "they are empty, which may mean that nobody looked. Where a person found none, write person under labelled_by"
_NOT_PEOPLE = ("model", "file", "mixed", "nobody")
# A spreadsheet saves FALSE in its own language.
_FALSE = ("false", "no", "0", "0.0", "falsch", "faux", "falso", "onwaar")
_MISSING = ("", "na", "nan", "null")


class LabelSource(NamedTuple):
    giver: str  # if the file names them
    is_exported: bool  # An export says that a person gave it, but not who.
    why_not: str  # it can count as a person's answer, whatever the study holds


@dataclass(frozen=True)
class Brought:
    name: str  # of the file
    format: DocumentFormat
    documents: Sequence[Document]
    sources: Sequence[LabelSource]  # for each unit
    column: str  # that holds a table's labels
    annotator: str | None  # who gave the labels for which the file names nobody
    chosen_from: Sequence[str]  # the names on the list that people chose from, if the user gave it


def read(
    file: Path, task: Task, how: ReadOptions, annotator: str | None, labels_file: Path | None, name: str = ""
) -> Brought:
    stored_as = format_for(file, task)
    documents = list(stored_as.read(file, with_any_labels(task), how, True))
    column = plain_name(how.columns.get(LABEL, LABEL)) if stored_as.has_label_columns else LABEL
    sources = [_source(each, column, how) for each in stored_as.beside_labels(documents)]
    chosen_from = label_files.read(labels_file, task, task.labels.column).labels.ids if labels_file else ()
    return Brought(name or file.name, stored_as, documents, sources, column, annotator, chosen_from)


def _source(beside: BesideALabel, column: str, how: ReadOptions) -> LabelSource:
    cells = {_as_exported(name): as_text(cell).strip() for name, cell in beside.cells.items()}
    giver = tidy_name(cells.get(_as_exported(how.columns.get("annotator", "annotator")), ""))
    marks = _marks_for(column, cells)
    by = marks.get("labelled_by", "")
    if giver in SIMULATED or marks.get("label_simulated", "") not in (*_FALSE, *_MISSING):
        why_not = FROM_A_SIMULATION
    elif by in _NOT_PEOPLE or (by in _MISSING and _shows_a_model_otherwise(marks)):
        why_not = FROM_A_MODEL
    elif by not in ("person", giver.casefold(), *_MISSING):
        why_not = FROM_ELSEWHERE
    elif (by == "person" or "labelled_by" not in marks) and _was_unsettled(marks):
        why_not = UNSETTLED
    else:
        why_not = BLANK if beside.is_blank and by != "person" else ""
    return LabelSource("" if giver.casefold() in _MISSING else giver, by == "person", why_not)


@functools.cache
def _as_exported(name: str) -> str:
    return re.sub("[ -]", "_", plain_name(name)).replace("labeled", "labelled")


def _marks_for(column: str, cells: Mapping[str, str]) -> dict[str, str]:
    """An export's columns describe its own column of labels, and not one that somebody has added beside it."""
    suffix = ""
    if column != LABEL and LABEL in cells:
        if not re.fullmatch("label(_in_file)+", column):
            return {}
        suffix = column.removeprefix(LABEL)
    return {name.removesuffix(suffix): cell.casefold() for name, cell in cells.items() if name.endswith(suffix)}


def _shows_a_model_otherwise(marks: Mapping[str, str]) -> bool:
    """An export's other columns show it too, if somebody has emptied or deleted `labelled_by`."""
    nobody_answered = "labelled_by" not in marks and marks.get("label_opinions") in _FALSE
    return nobody_answered or marks.get("label_confidence", "") not in _MISSING


def _was_unsettled(marks: Mapping[str, str]) -> bool:
    """A row that nobody had answered was filled in after the export."""
    was_answered = marks.get("label_opinions", "") not in (*_FALSE, *_MISSING)
    return was_answered and marks.get("label_settled") in _FALSE
