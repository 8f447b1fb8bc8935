"""Reading rows from .txt, CSV, TSV and JSONL files, as people and spreadsheets save them."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.text import conllu
from cp_tui.text.files import fault, lines

COLUMNS = ("text", "answer", "annotator", "weight", "original", "genre", "outcome")
_HEADER_WITHIN_LINES = 30
_ONE_COLUMN = "\x1f"


@dataclass(frozen=True)
class Row:
    file: str
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    def fault(self, problem: object) -> CpTuiError:
        return fault(self.file, self.line, problem)


def read(path: Path, required: tuple[str, ...] = ("text",)) -> Iterator[Row]:
    """Rows that are not empty, one at a time."""
    suffix = ".txt" if str(path) == "-" else path.suffix.lower()
    if suffix == ".txt" and required == ("text",):
        numbered = enumerate(lines(path), start=1)
        return (Row(str(path), number, {"text": line}) for number, line in numbered if line.strip())
    if suffix in conllu.SUFFIXES and required == ("text",):
        return (Row(str(path), each.first_line, {"text": each.query().text}) for each in conllu.read(path))
    if suffix in (".jsonl", ".ndjson"):
        return _json_rows(path)
    if suffix in (".csv", ".tsv", ".txt"):
        return _delimited_rows(path, required)
    raise CpTuiError(f"Cannot read {path}. Save it as .txt, .csv, .tsv or .jsonl.")


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines(path), start=1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise fault(str(path), number, "this is not JSON. Put one whole object on each line.") from error
            if not isinstance(value, dict):
                raise fault(str(path), number, "each line must be a JSON object.")
            yield number, value


def _json_rows(path: Path) -> Iterator[Row]:
    for number, fields in json_objects(path):
        cells = {name.strip().lower(): value for name, value in fields.items() if value is not None}
        for name in COLUMNS:
            value = cells.get(name, "")
            if isinstance(value, bool | list | dict) or re.search("[\0\ud800-\udfff]", str(value)):
                raise fault(str(path), number, f"'{name}' must be one string or number.")
        yield Row(str(path), number, {name: str(cells[name]) for name in COLUMNS if name in cells})


def _names(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip("\"'").strip().lower() for cell in line.split(delimiter)]


def _find_header(head: Iterable[str], path: Path, required: tuple[str, ...]) -> tuple[int, str]:
    """The header's line and delimiter. Whatever stands above it is a title."""
    for number, line in enumerate(head):
        for delimiter in (_ONE_COLUMN, "\t", ";", ","):
            if set(required) <= set(_names(line, delimiter)):
                return number, delimiter
    raise CpTuiError(
        f"{path} has no header row. One of its first lines must name the columns {' and '.join(required)}."
    )


def _delimited_rows(path: Path, required: tuple[str, ...]) -> Iterator[Row]:
    remaining = lines(path)
    head = list(islice(remaining, _HEADER_WITHIN_LINES))
    skipped, delimiter = _find_header(head, path, required)
    csv.field_size_limit(limits.FILL_TEXT_CHARACTERS)
    reader = csv.reader(chain(head[skipped:], remaining), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        header = [name.strip().lower() for name in next(reader)]
        if twice := [name for name in COLUMNS if header.count(name) > 1]:
            raise fault(str(path), line, f"the column '{twice[0]}' appears twice.")
        named = max(number for number, name in enumerate(header, start=1) if name)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if len(cells) > len(header) and any(map(str.strip, cells[named:])):
                raise fault(
                    str(path),
                    line,
                    f"more cells than the header has. Quote any cell that holds {delimiter!r}.",
                )
            if any(map(str.strip, cells)) and [cell.strip().lower() for cell in cells] != header:
                yield Row(str(path), line, dict(zip(header, cells, strict=False)))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        remedy = "A cell with a quotation mark needs quotes around it, and its own doubled."
        raise fault(str(path), line, f"{error}. {remedy}") from error
