"""The cells of a spreadsheet or of delimited text, before anyone knows which row is the header."""

import csv
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.text.files import fault

HEAD_LINES = 30  # The header must be among them.
_ONE_COLUMN = "\x1f"
_LINES_IN_A_CELL = 20

Cells = tuple[int, list[str]]  # The number is the line on which the row starts.


class Grid(NamedTuple):
    """One way of reading a file."""

    head: list[list[str]]
    rows_from: Callable[[int], Iterator[Cells]]  # It takes a place in the head, and may be called only once.
    sheet: str = ""
    delimiter: str = ""


def of_text(path: Path, head: Sequence[str], rest: Iterator[str]) -> list[Grid]:
    csv.field_size_limit(limits.FILL_TEXT_CHARACTERS)

    def rows_from(delimiter: str, place: int) -> Iterator[Cells]:
        literal_quotes = delimiter == "\t" or (delimiter == _ONE_COLUMN and path.suffix.lower() != ".csv")
        return (_tabbed_rows if literal_quotes else _quoted_rows)(path, chain(head[place:], rest), place + 1, delimiter)

    return [
        Grid([_parsed([line], mark) or line.split(mark) for line in head], partial(rows_from, mark), delimiter=mark)
        for mark in (_ONE_COLUMN, "\t", ";", ",")
    ]


def _parsed(lines: Sequence[str], delimiter: str) -> list[str] | None:
    """The cells of exactly one row, if that is what the lines are."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    return rows[0] if len(rows) == 1 else None


def _quoted_rows(path: Path, lines: Iterator[str], first: int, delimiter: str) -> Iterator[Cells]:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        remedy = "A cell with a quotation mark needs quotes around it, and its own doubled."
        raise fault(path, line, f"{error}. {remedy}") from error


def _tabbed_rows(_path: Path, lines: Iterator[str], line: int, delimiter: str) -> Iterator[Cells]:
    """Excel quotes some cells, and other programs none. A quotation mark that cannot be Excel's is text."""
    ahead: list[str] = []
    while ahead := ahead or list(islice(lines, 1)):
        taken, cells = 1, _parsed(ahead[:1], delimiter)
        if cells is None:
            ahead += islice(lines, _LINES_IN_A_CELL - len(ahead))
            joined = ((count, _parsed(ahead[:count], delimiter)) for count in range(2, len(ahead) + 1))
            taken, cells = next(((count, found) for count, found in joined if found), (1, None))
        yield line, ahead[0].rstrip("\r\n").split(delimiter) if cells is None else cells
        line, ahead = line + taken, ahead[taken:]


@contextmanager
def of_workbook(path: Path) -> Iterator[list[Grid]]:
    """A grid for each sheet that is in view. A formula gives the value that was last saved."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.TABLE_BYTES:
                raise CpTuiError(f"{path} unpacks to more than {limits.TABLE_BYTES >> 20} MB.", "Save it as CSV.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            yield [_of_sheet(sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError) as error:
        raise CpTuiError(
            f"{path} is no sound .xlsx workbook, or has a password.", "Save it as .xlsx or CSV."
        ) from error


def _of_sheet(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some programs record them wrongly.

    def rows_from(place: int) -> Iterator[Cells]:
        rows = sheet.iter_rows(min_row=place + 1, values_only=True)
        return enumerate((["" if value is None else str(value) for value in row] for row in rows), start=place + 1)

    return Grid([cells for _, cells in islice(rows_from(0), HEAD_LINES)], rows_from, sheet.title)
