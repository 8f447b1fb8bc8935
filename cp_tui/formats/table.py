"""A table, which comes back with every row and cell, and with more columns for its labels."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TextIO, cast

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Display, DocumentFormat, Labelled, LabelledCorpus
from cp_tui.notices import say
from cp_tui.tables.formulas import is_formula
from cp_tui.tables.understanding import LABEL, ReadOptions, Understood, listed, plain_name, suggestion
from cp_tui.tasks import Task
from cp_tui.text import conllu, files
from cp_tui.text.display import counted
from cp_tui.text.query import Query
from cp_tui.text.tidying import tidy, tidy_lines

_ADDED = (LABEL, "labelled_by", "label_confidence", "label_note", "label_simulated")  # the fields of `Labelled`
_DELIMITERS = {".csv": ",", ".tsv": "\t", "": ","}


@dataclass(frozen=True)
class TableRow:
    parts: Sequence[str]  # its text and any pair, tidied
    label: str  # the id of the file's own, if those were read
    cells: Sequence[tuple[str, object]]  # under their columns' names, as they were written
    first_line: int = 0

    def __len__(self) -> int:
        return 1

    @property
    def text(self) -> str:
        return json.dumps({"parts": self.parts, "label": self.label, "cells": self.cells}) + "\n"

    def query(self, asked: Iterable[int] = ()) -> Query:
        return Query.of_texts(*self.parts)

    def labels_in(self, column: str) -> list[str]:
        return [self.label]


class TableFormat(DocumentFormat[TableRow]):
    title, suffixes = "a table", (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".conllu", ".conll")
    unit, document, block_units = "row", "row", 250
    output, output_start = "labelled.csv", re.compile(rb'[^\n]*"labelled_by"')

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[TableRow]:
        from cp_tui.tables import reading  # The screen only needs stored rows, and must start quickly.

        files.require_size(path, limits.TABLE_BYTES)
        if conllu.is_conllu(path):
            say("Each whole sentence gets one label. For labels on its words, add --task tags or --task entities.")
        understood, rows, pairs, labelled = Understood([*task.scope.fields, *[LABEL] * with_labels]), 0, 0, False
        for row in reading.read(path, ("text",), how.for_task(task), understood):
            try:
                parts = task.scope.questions(row.text_for(task, understood))[0].query.parts
                label = task.labels.id_as_written(row[LABEL]) if with_labels and row[LABEL] else ""
            except CpTuiError as error:
                raise row.fault(error) from error
            rows, pairs, labelled = rows + 1, pairs + (len(parts) > 1), labelled or bool(label)
            yield TableRow(parts, label, row.written or [("text", row["text"])], row.line)
        if not rows:
            raise CpTuiError(f"{path} has no rows.")
        if with_labels and not labelled:
            option = suggestion(understood.ignored, [LABEL]) or "--columns label=NAME"
            raise CpTuiError(f"{path} has no labels in a column named label.", f"For another name, add {option}")

        names, paired = list(map(task.labels.name_of, task.labels.ids)), f", {pairs:,} of them pairs," if pairs else ""
        say(f"Read {counted(rows, 'row')}{paired} and {len(names)} labels: {listed(names)}.")
        if others := [name for name in understood.ignored if plain_name(name) not in how.shown]:
            advice = " --check would audit the labels." if LABEL in map(understood.names.get, others) else ""
            option = "" if pairs else suggestion(others, task.scope.fields[1:])
            say(f"Columns that are not used: {listed(others)}.{advice}{option and f' For pairs, add {option}'}")

    def shown(self, document: TableRow, columns: Sequence[str]) -> Display:
        cells = {plain_name(name): (name.strip(), _as_text(cell)) for name, cell in reversed(document.cells)}
        beside = tuple(
            (name, tidy(cell)) for name, cell in (cells.get(each, ("", "")) for each in columns) if cell.strip()
        )
        broken = {tidy(cell): cell for _, cell in cells.values() if "\n" in cell or "\r" in cell}
        lines = [tidy_lines(broken.get(part, part)) for part in document.parts] if broken else []
        return Display(lines, beside, (*document.parts, beside))

    def columns(self, document: TableRow) -> list[str]:
        return [plain_name(name) for name, _ in document.cells]

    def has_votes(self, document: TableRow, how: ReadOptions) -> bool:
        return any(how.field_of(name) == "annotator" for name, _ in document.cells)

    def from_stored(self, text: str) -> list[TableRow]:
        return [TableRow(**json.loads(line)) for line in text.splitlines()]

    def write(self, corpus: LabelledCorpus[TableRow], file: TextIO, suffix: str) -> None:
        if suffix not in (*_DELIMITERS, ".jsonl"):
            raise CpTuiError("The labelled rows are written as a table.", "End the name in .csv, .tsv or .jsonl.")
        header, rows = _header(corpus.documents()), ((_by_column(row), added) for row, (added,) in corpus)
        if suffix == ".jsonl":
            for cells, added in rows:
                own = {_unique(header[column], column[1]): cell for column, cell in cells.items() if column in header}
                file.write(json.dumps(own | dict(zip(_ADDED, added, strict=True)), ensure_ascii=False) + "\n")
            return
        file.write("\ufeff")  # This mark makes Excel read the file as UTF-8.
        writer, guarded = csv.writer(file, delimiter=_DELIMITERS[suffix], quoting=csv.QUOTE_ALL), 0
        body = ([*(_as_text(cells.get(column)) for column in header), *_as_cells(added)] for cells, added in rows)
        for texts in chain([[*header.values(), *_ADDED]], body):
            guarded += sum(map(is_formula, texts))
            writer.writerow(f"'{text}" if is_formula(text) else text for text in texts)
        if guarded:
            say(f"Cells that a spreadsheet would run, and that got a leading apostrophe: {guarded:,}. JSONL is exact.")


def _by_column(row: TableRow) -> dict[tuple[str, int], object]:
    """A row's cells by their column's name and its count so far, since a name may repeat."""
    seen: Counter[str] = Counter()
    found = {}
    for name, cell in row.cells:
        seen[name] += 1
        found[name, seen[name]] = cell
    return found


def _header(rows: Iterable[TableRow]) -> dict[tuple[str, int], str]:
    """The names for the file's own columns. One that clashes with an added column is renamed, or dropped if empty."""
    filled: dict[tuple[str, int], bool] = defaultdict(bool)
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


def _unique(name: str, count: int) -> str:
    return name if count == 1 else f"{name}_{count}"


def _as_cells(labelled: Labelled) -> list[str]:
    return [
        labelled.label if isinstance(labelled.label, str) else "|".join(cast(list[str], labelled.label)),
        *map(_as_text, labelled[1:]),
    ]


def _as_text(cell: object) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)


FORMAT = TableFormat()
