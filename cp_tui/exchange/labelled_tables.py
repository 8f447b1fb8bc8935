"""A table whose rows are to be labelled, on its way in from a file and out again."""

import csv
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits, outputs
from cp_tui.errors import CpTuiError
from cp_tui.exchange import tables, whole_texts
from cp_tui.exchange.exporting import is_formula
from cp_tui.exchange.understanding import LABEL, ReadOptions, Understood, listed, suggestion
from cp_tui.notices import say
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text import files
from cp_tui.text.display import counted, shortened
from cp_tui.text.table_rows import TableRow

_BLOCK_ROWS = 250
_ADDED = (LABEL, "labelled_by")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_LABELLED_START = re.compile(rb'[^\n]*"labelled_by"')


class Table(NamedTuple):
    rows: list[TableRow]
    lines: list[int]

    @property
    def blocks(self) -> list[Block]:
        starts = range(0, len(self.rows), _BLOCK_ROWS)
        return [Block.of(first, self.rows[first : first + _BLOCK_ROWS]) for first in starts]

    @property
    def content(self) -> str:
        return hashlib.sha256("".join(row.text for row in self.rows).encode()).hexdigest()


def _read(path: Path, task: Task, how: ReadOptions, with_labels: bool) -> tuple[Table, Understood]:
    files.require_size(path, limits.TABLE_BYTES)
    understood, table = Understood([*task.scope.fields, *([LABEL] if with_labels else [])]), Table([], [])
    for row in tables.read(path, ("text",), whole_texts.how_for(task, how), understood):
        try:
            if len(table.rows) == limits.CORPUS_ROWS:
                raise CpTuiError(f"a table may have {limits.CORPUS_ROWS:,} rows. Divide the file before this one.")
            parts = task.scope.query(whole_texts.written(row, task, bool(understood.names))).parts
            label = task.labels.read(row[LABEL]) if with_labels and row[LABEL] else ""
        except CpTuiError as error:
            raise row.fault(error) from error
        table.rows.append(TableRow(parts, label, row.written or [("text", row["text"])]))
        table.lines.append(row.line)
    if not table.rows:
        raise CpTuiError(f"{path} has no rows.")
    if with_labels and not any(row.label for row in table.rows):
        option = suggestion((name for name, own in understood.names.items() if not own), [LABEL])
        raise CpTuiError(
            f"{path} has no labels in a column named label.",
            f"For another name, add {option or '--columns label=NAME'}",
        )
    return table, understood


def read(path: Path, task: Task, how: ReadOptions, audit: bool) -> Table:
    table, understood = _read(path, task, how, audit)
    pairs = sum(len(row.parts) > 1 for row in table.rows)
    names = task.labels.ids
    paired = f", {pairs:,} of them pairs," if pairs else ""
    say(f"Read {counted(len(table.rows), 'row')}{paired} and {len(names)} labels: {listed(names)}.")
    if others := understood.ignored:
        advice = " --check would audit the labels." if LABEL in understood.names.values() and not audit else ""
        option = suggestion(others, task.scope.fields[1:]) if not pairs else ""
        advice += f" For pairs, add {option}" if option else ""
        say(f"Kept for the export, and not used: {listed(others)}.{advice}")
    return table


def _rows(study: Study) -> Iterator[TableRow]:
    return (row for row in corpus.records(study) if isinstance(row, TableRow))


def known_labels(path: Path, study: Study, labelling: Labelling, how: ReadOptions) -> list[str]:
    """Each row's label in another table, or "". Its rows may be more, and in any order."""
    by_text: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for row in _read(path, labelling.task, how, with_labels=True)[0].rows:
        by_text[tuple(row.parts)].append(row.label)
    known = []
    for number, row in enumerate(_rows(study), start=1):
        if not (uses := by_text.get(tuple(row.parts))):
            raise CpTuiError(
                f"{path} lacks row {number:,} of {labelling.file}: {shortened(row.parts[0], 60)}",
                "\nIt must hold every row.",
            )
        known.append(uses.pop(0) if len(uses) > 1 else uses[0])
    return known


def _by_column(row: TableRow) -> dict[tuple[str, int], object]:
    """A name may repeat, so each has its count too."""
    seen: Counter[str] = Counter()
    found = {}
    for name, cell in row.cells:
        seen[name] += 1
        found[name, seen[name]] = cell
    return found


def _header(rows: Iterable[TableRow]) -> dict[tuple[str, int], str]:
    """The file's own columns. One named like an added one gives way to it. An empty one needs a name of its own."""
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


def require_a_table(destination: Path) -> None:
    if destination.suffix.lower() not in (*_DELIMITERS, ".jsonl", ""):
        raise CpTuiError("The labelled rows are written as a table.", "End the name in .csv, .tsv or .jsonl.")


def write(study: Study, labels: Iterable[Sequence[str]], destination: Path) -> Path | None:
    """`labels` has each row's label and who gave it. Returns where a file of that name is kept, if it was not ours."""
    header, suffix = _header(_rows(study)), destination.suffix.lower()
    rows = ((_by_column(row), added) for row, added in zip(_rows(study), labels, strict=True))
    encoding, guarded = "utf-8" if suffix == ".jsonl" else "utf-8-sig", 0
    with outputs.replacing(destination) as scratch:
        with scratch.open("w", encoding=encoding, newline="", errors="backslashreplace") as file:
            if suffix == ".jsonl":
                for cells, added in rows:
                    own = {
                        _unique(header[column], column[1]): cell for column, cell in cells.items() if column in header
                    }
                    print(json.dumps(own | dict(zip(_ADDED, added, strict=True)), ensure_ascii=False), file=file)
            else:
                writer = csv.writer(file, delimiter=_DELIMITERS.get(suffix, ","), quoting=csv.QUOTE_ALL)
                body = ([*(_as_text(cells.get(column)) for column in header), *added] for cells, added in rows)
                for texts in chain([[*header.values(), *_ADDED]], body):
                    guarded += sum(map(is_formula, texts))
                    writer.writerow(f"'{text}" if is_formula(text) else text for text in texts)
        kept = outputs.keep_if_foreign(destination, _LABELLED_START)
    if guarded:
        say(f"Cells that a spreadsheet would run, and that got a leading apostrophe: {guarded:,}. A .jsonl is exact.")
    return kept


def _unique(name: str, count: int) -> str:
    return name if count == 1 else f"{name}_{count}"


def _as_text(cell: object) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell, ensure_ascii=False)
