"""A table, which comes back with every row and cell, and with more columns for its labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO

from cp_tui import limits
from cp_tui.annotation.answers import NONE_FITS
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import BesideALabel, Display, DocumentFormat, Labelled, LabelledCorpus
from cp_tui.notices import say
from cp_tui.tables import known_labels
from cp_tui.tables.cells import UNTYPED, as_text, from_json, revived, to_json
from cp_tui.tables.understanding import CONFIDENCE, LABEL, ReadOptions, ReadReport, listed, plain_name, suggestion
from cp_tui.tasks import Task
from cp_tui.text import conllu, files
from cp_tui.text.display import counted
from cp_tui.text.query import Query
from cp_tui.text.tidying import tidy, tidy_lines

TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json", ".parquet", ".ris", ".nbib", ".ciw")
# the fields of `Labelled`
_ADDED = (LABEL, "labelled_by", "label_confidence", "label_note", "label_simulated", "label_opinions", "label_settled")
_RARE = ("kinds", "confidence", "lines", "before", "after")
_ABOUT_LABELS = " --check would audit the labels. If people gave them, --keep-labels would keep them."
_NO_TEXT = Labelled("", "")
Column = tuple[str, int]  # its name, and how many have had that name so far


@dataclass(frozen=True)
class TableRow:
    parts: Sequence[str]  # its text and any pair, tidied
    label: str  # the id of the file's own, if those were read
    cells: Sequence[tuple[str, object]]  # under their columns' names, as they were written
    first_line: int = 0
    kinds: str = ""  # a letter for each cell's type, if any is a number or a date that is held as text
    confidence: float | None = None  # the file's own, in its label
    lines: str = ""  # its text with a line for each, if several columns make it
    # The rows with no text are no units. Each is kept with the next row that has one, or else with the last.
    before: list[dict[str, Any]] = field(default_factory=list)
    after: list[dict[str, Any]] = field(default_factory=list)

    def __len__(self) -> int:
        return 1

    @classmethod
    def of(cls, parts: Sequence[str], label: str, cells: Sequence[tuple[str, object]], line: int = 0) -> "TableRow":
        kinds = "".join(getattr(cell, "kind", UNTYPED) for _, cell in cells)
        return cls(parts, label, cells, line, kinds if kinds.strip(UNTYPED) else "")

    @property
    def _stored(self) -> dict[str, Any]:
        rare = {name: getattr(self, name) for name in _RARE if getattr(self, name) not in ("", [], None)}
        return {"parts": self.parts, "label": self.label, "cells": self.cells} | rare

    @property
    def text(self) -> str:
        return to_json(self._stored, ascii_only=True) + "\n"

    @property
    def with_the_textless(self) -> list["TableRow"]:
        return [*(TableRow(**each) for each in self.before), self, *(TableRow(**each) for each in self.after)]

    def query(self, asked: Iterable[int] = ()) -> Query:
        return Query.of_texts(*self.parts)

    def labels_in(self, column: str) -> list[str]:
        return [self.label]


class TableFormat(DocumentFormat[TableRow]):
    title, suffixes = "a table", (*TABLES, ".txt", ".conllu", ".conll")
    reads_folders = True
    has_label_columns = True
    unit, document, block_units = "row", "row", 250
    output = "labelled.csv"

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[TableRow]:
        from cp_tui.tables import reading  # The screen only needs stored rows, and must start quickly.

        files.require_size(path, limits.TABLE_BYTES)
        if conllu.is_conllu(path):
            say("Each whole sentence gets one label. For labels on its words, add --task tags or --task entities.")
        label_fields = [LABEL, CONFIDENCE] if with_labels else []
        read_report, textless, last = ReadReport([*task.scope.fields, *label_fields]), [], None
        tally, waiting = Counter[str](), list[dict[str, Any]]()
        for row in reading.read(path, ("text",), replace(how.for_task(task), keeps_empty_texts=True), read_report):
            written = row.written or [("text", row["text"])]
            if not tidy(row["text"]):
                textless.append(row.line)
                waiting.append(TableRow.of([], "", written)._stored)
                continue
            with read_report.faults.on_line(row.line):
                parts = task.scope.questions(row.text_for(task, read_report))[0].query.parts
                label = known_labels.key_in(row, task.labels, how, read_report) if with_labels else ""
                tally.update(rows=1, pairs=len(parts) > 1, labelled=bool(label), tabbed="\t" in row["text"])
                told = _confidence(row[CONFIDENCE]) if label and CONFIDENCE in how.columns else None
                found = replace(TableRow.of(parts, label, written, row.line), before=waiting, confidence=told)
                found, waiting = replace(found, lines=row["text"]) if "+" in how.columns.get("text", "") else found, []
                tally.update(told=told is not None)
                last, earlier = found, last
                yield from [earlier] if earlier else []
        if not last:
            raise CpTuiError(f"{path} has no rows{' with a text' if textless else ''}.")
        if not read_report.names and not path.is_dir() and 2 * tally["tabbed"] > tally["rows"]:
            raise CpTuiError(
                f"Most lines of {path} have tabs, so they may be columns, but no first row names them.",
                "Add one that names the column of texts `text`. If each whole line is a text, turn its tabs to spaces.",
            )
        yield replace(last, after=waiting)
        if with_labels and not tally["labelled"]:
            raise CpTuiError(f"{path} has no labels in a column named label.", about_other_labels(read_report))
        if with_labels and CONFIDENCE in how.columns and not tally["told"]:
            raise CpTuiError(f"{path} has no confidences in the column {how.columns[CONFIDENCE]}.")
        if with_labels and (lacking := tally["rows"] - tally["labelled"]):
            read_report.notes.append(f"Rows with no label in the file: {lacking:,}.")
        if CONFIDENCE in how.columns and with_labels and (lacking := tally["labelled"] - tally["told"]):
            read_report.notes.append(f"Labels with no confidence, which count as of middling confidence: {lacking:,}.")
        if textless:
            read_report.notes.append(
                f"Rows with no text, which stay in the export without a label: {len(textless):,} "
                f"({files.numbered(textless)})."
            )
        _tell(task, how, read_report, tally)

    def textless(self, document: TableRow) -> int:
        return len(document.before) + len(document.after)

    def shown(self, document: TableRow, columns: Sequence[str]) -> Display:
        cells = {plain_name(name): (name.strip(), as_text(cell)) for name, cell in reversed(document.cells)}
        beside = tuple(
            (name, tidy(cell)) for name, cell in (cells.get(each, ("", "")) for each in columns) if cell.strip()
        )
        broken = {
            tidy(cell): cell for _, cell in (*cells.values(), ("", document.lines)) if "\n" in cell or "\r" in cell
        }
        lines = [tidy_lines(broken.get(part, part)) for part in document.parts] if broken else []
        return Display(lines, beside, (*document.parts, beside))

    def columns(self, document: TableRow) -> list[str]:
        return [plain_name(name) for name, _ in document.cells]

    def beside_labels(self, documents: Sequence[TableRow]) -> Iterator[BesideALabel]:
        return (BesideALabel(dict(row.cells), row.label == NONE_FITS.key) for row in documents)

    def has_votes(self, document: TableRow, how: ReadOptions) -> bool:
        return any(how.field_of(name) == "annotator" for name, _ in document.cells)

    def from_stored(self, text: str) -> list[TableRow]:
        return [TableRow(**from_json(line)) for line in text.splitlines()]

    def write(self, corpus: LabelledCorpus[TableRow], file: TextIO, suffix: str) -> None:
        from cp_tui.tables import writing

        if suffix not in (*writing.DELIMITERS, *writing.WITH_TYPES, ".jsonl"):
            raise CpTuiError(
                "The labelled rows are written as a table.", "End the name in .csv, .tsv, .xlsx, .parquet or .jsonl."
            )
        header = _header(each for row in corpus.documents() for each in row.with_the_textless)

        def cells(row: TableRow, added: Labelled) -> list[object]:
            own = _by_column(row, revive=suffix in writing.WITH_TYPES)
            is_joined = isinstance(added.label, list) and suffix not in (".jsonl", ".parquet")
            label = "|".join(added.label) if is_joined else added.label  # type: ignore[arg-type]
            return [*(own.get(column, writing.ABSENT) for column in header), label, *added[1:]]

        rows = (cells(it, added if it is row else _NO_TEXT) for row, (added,) in corpus for it in row.with_the_textless)
        writing.write(file, suffix, [*header.values(), *_ADDED], rows)


def about_other_labels(read_report: ReadReport) -> str:
    """The remedy for a file in which no known answers were found."""
    return f"For another name, add {suggestion(read_report.ignored, [LABEL]) or '--columns label=NAME'}"


def _confidence(cell: str) -> float | None:
    """Only the order of the confidences matters, so any scale will do, such as a log-probability."""
    if cell.upper() in ("", "NA", "NAN", "N/A", "NULL"):
        return None
    written = re.fullmatch(r"(-?\d{0,9}[.,]?\d{1,30}(?:[eE]-\d+)?) ?(%?)", cell)
    if not written:
        raise CpTuiError(f"the confidence '{cell[:40]}' is not a number, such as 0.9 or 90%.")
    number = float(written[1].replace(",", "."))
    return number / 100 if written[2] else number


def _tell(task: Task, how: ReadOptions, read_report: ReadReport, tally: Counter[str]) -> None:
    names, pairs = list(map(task.labels.name_of, task.labels.ids)), tally["pairs"]
    paired = f", {pairs:,} of them pairs," if pairs else ""
    say(f"Read {counted(tally['rows'], 'row')}{paired} and {len(names)} labels: {listed(names)}.")
    others = [name for name in read_report.ignored if plain_name(name) not in how.shown]
    if how.keeps_labels:
        others = [it for it in others if read_report.names[it] not in (LABEL, "annotator") and it not in _ADDED]
    if others:
        advice = _ABOUT_LABELS if LABEL in map(read_report.names.get, others) else ""
        option = "" if pairs else suggestion(others, task.scope.fields[1:])
        say(f"Columns that are not used: {listed(others)}.{advice}{option and f' For pairs, add {option}'}")
    for note in (*read_report.tallied, *read_report.notes):
        say(note)


def _by_column(row: TableRow, revive: bool = False) -> dict[Column, object]:
    seen: Counter[str] = Counter()
    found = {}
    for place, (name, cell) in enumerate(row.cells):
        seen[name] += 1
        found[name, seen[name]] = revived(cell, row.kinds[place]) if revive and row.kinds else cell
    return found


def set_aside(cells: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The file's own cells, where those with these names get others, to make room for the export's."""
    found = {}
    for name, cell in cells.items():
        own = name
        if plain_name(own) in names:
            while own in cells:
                own += "_in_file"
        found[own] = cell
    return found


def _header(rows: Iterable[TableRow]) -> dict[Column, str]:
    """The names for the file's own columns. One that clashes with an added column is renamed, or dropped if empty."""
    filled: dict[Column, bool] = defaultdict(bool)
    for row in rows:
        for column, cell in _by_column(row).items():
            filled[column] |= cell not in ("", None)
    taken, header = {*_ADDED, *(name.strip().lower() for name, _ in filled)}, {}
    for column, has_cells in filled.items():
        name = column[0]
        if not has_cells and name.strip().lower() in ("", *_ADDED):
            continue
        if name.strip().lower() in _ADDED:
            while name.strip().lower() in taken:
                name = f"{name.strip()}_in_file"
        header[column] = name
    return header


FORMAT = TableFormat()
