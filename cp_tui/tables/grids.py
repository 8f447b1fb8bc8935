"""The cells of a spreadsheet or of delimited text, before anyone knows which row is the header."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.text.files import fault, numbered

HEAD_LINES = 30  # The header must be among them.
OWN_COLUMN = "labelled_by"  # It marks a table that cp-tui wrote.
_ONE_COLUMN = "\x1f"
_LINES_IN_A_CELL = 20

Cells = tuple[int, list[str]]  # The number is the line on which the row starts.


class Grid(NamedTuple):
    """One way of reading a file."""

    head: list[list[str]]
    rows_from: Callable[[int], Iterator[Cells]]  # It takes a place in the head, and may be called only once.
    sheet: str = ""
    delimiter: str = ""
    notes: Sequence[str] = ()  # for the user, complete once all rows have been read
    quoted: Sequence[bool] = ()  # for each line of the head, whether all of its cells are in quotation marks


def of_text(path: Path, head: Sequence[str], rest: Iterator[str]) -> list[Grid]:
    csv.field_size_limit(limits.FILL_TEXT_CHARACTERS)
    notes: list[str] = []

    def quoted(delimiter: str) -> list[bool]:
        return [all(it[:1] == it[-1:] == '"' for it in line.rstrip("\r\n").split(delimiter)) for line in head]

    def rows_from(delimiter: str, place: int) -> Iterator[Cells]:
        lines = chain(head[place:], rest)
        is_tabbed = delimiter == "\t" or (delimiter == _ONE_COLUMN and path.suffix.lower() != ".csv")
        if is_tabbed and f'"{OWN_COLUMN}"' not in head[place]:
            return _tabbed_rows(lines, place + 1, delimiter, [] if quoted(delimiter)[place] else notes)
        return _quoted_rows(path, lines, place + 1, delimiter)

    return [
        Grid(
            [_parsed([it], mark) or it.split(mark) for it in head],
            partial(rows_from, mark),
            "",
            mark,
            notes,
            quoted(mark),
        )
        for mark in (_ONE_COLUMN, "\t", ";", ",")
    ]


def _parsed(lines: Sequence[str], delimiter: str) -> list[str] | None:
    """The cells of exactly one row, if that is what the lines are."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    return _with_leading_spaces(rows[0], lines, delimiter) if len(rows) == 1 else None


def _with_leading_spaces(cells: list[str], lines: Sequence[str], delimiter: str) -> list[str]:
    """Spaces before an opening quotation mark are layout, and any others belong to their cell."""
    if not any(line.startswith(" ") or f"{delimiter} " in line for line in lines):
        return cells
    spaced = next(csv.reader(lines, delimiter=delimiter), [])
    if len(spaced) != len(cells):
        return cells
    return [exact if exact.lstrip(" ") == cell else cell for exact, cell in zip(spaced, cells, strict=True)]


def _quoted_rows(path: Path, lines: Iterator[str], line: int, delimiter: str) -> Iterator[Cells]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for each in lines:
            taken.append(each)
            yield each

    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield line, _with_leading_spaces(cells, taken, delimiter)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        remedy = "A cell with a quotation mark needs quotes around it, and its own doubled."
        raise fault(path, line, f"{error}. {remedy}") from error


def _tabbed_rows(lines: Iterator[str], line: int, delimiter: str, notes: list[str]) -> Iterator[Cells]:
    """Excel quotes some cells, and other programs none. A quotation mark that cannot be Excel's is text."""
    ahead: list[str] = []
    doubtful = []
    while ahead := ahead or list(islice(lines, 1)):
        taken, cells, literal = 1, _parsed(ahead[:1], delimiter), ahead[0].rstrip("\r\n").split(delimiter)
        if cells is None:
            ahead += islice(lines, _LINES_IN_A_CELL - len(ahead))
            joined = ((count, _parsed(ahead[:count], delimiter)) for count in range(2, len(ahead) + 1))
            taken, cells = next(((count, found) for count, found in joined if found), (1, None))
        elif any(written == f'"{cell}"' != '""' for written, cell in zip(literal, cells, strict=False)):
            doubtful.append(line)
        yield line, literal if cells is None else cells
        line, ahead = line + taken, ahead[taken:]
    if doubtful:
        notes.append(
            f"The quotation marks around a whole cell were taken for the file's own quoting, on {numbered(doubtful)}. "
            "If they belong to the text, save the file as CSV."
        )
