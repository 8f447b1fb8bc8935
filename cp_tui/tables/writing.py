"""Writing a table as CSV, TSV, JSONL, a workbook or Parquet."""

import csv
import datetime
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TextIO

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.tables.cells import as_text, distinct, to_json
from cp_tui.tables.formulas import guarded

DELIMITERS = {".csv": ",", ".tsv": "\t", "": ","}
WITH_TYPES = (".xlsx", ".parquet")
ABSENT = object()  # the cell of a column that a line of JSON did not have
_MOST_DIGITS = 15  # that a spreadsheet keeps of a number
_DATE_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
Rows = Iterable[Sequence[Any]]


def write(file: TextIO, suffix: str, header: Sequence[str], rows: Rows) -> None:
    if suffix == ".jsonl":
        names = distinct(header)
        for row in rows:
            print(to_json({name: cell for name, cell in zip(names, row, strict=True) if cell is not ABSENT}), file=file)
        return
    rows = ([None if cell is ABSENT else cell for cell in row] for row in rows)
    if suffix == ".xlsx":
        _write_workbook(file, header, rows)
    elif suffix == ".parquet":
        _write_parquet(file, header, list(rows))
    else:
        _write_delimited(file, DELIMITERS[suffix], header, rows)


def _write_delimited(file: TextIO, delimiter: str, header: Sequence[str], rows: Rows) -> None:
    file.write("\ufeff")  # This mark makes Excel read the file as UTF-8.
    writer, count = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL), 0
    for texts in ([*map(as_text, row)] for row in chain([header], rows)):
        safe = [*map(guarded, texts)]
        writer.writerow(safe)
        count += sum(map(str.__ne__, safe, texts))
    if count:
        say(
            f"Cells that a spreadsheet would run, and that got a leading apostrophe: {count:,}. Other formats "
            "are exact."
        )


def _as_plain_text(cell: object) -> str:
    try:
        text = as_text(cell)
    except (TypeError, ValueError):  # a date, infinity or the like
        text = str(cell)
    return text.encode(errors="backslashreplace").decode()


def _fits_a_spreadsheet(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, int):
        return abs(cell) < 10**_MOST_DIGITS
    return type(cell) in _DATE_FORMATS and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900


def _write_workbook(file: TextIO, header: Sequence[str], rows: Rows) -> None:
    """Text is stored as text, so nothing in it can run."""
    import xlsxwriter

    book = xlsxwriter.Workbook(file.buffer, {"in_memory": True})
    sheet, formats = (
        book.add_worksheet(),
        {kind: book.add_format({"num_format": it}) for kind, it in _DATE_FORMATS.items()},
    )
    for number, row in enumerate(chain([header], rows)):
        for column, cell in enumerate(row):
            if _fits_a_spreadsheet(cell):
                failed = sheet.write(number, column, cell, formats.get(type(cell)))
            else:
                text = _as_plain_text(cell)
                failed = text and sheet.write_string(number, column, text)
            if failed:
                raise CpTuiError(
                    f"Row {number + 1:,} does not fit a workbook, which has 16,384 columns of 32,767 characters.",
                    "End the name in .csv or .jsonl.",
                )
    book.close()


def _write_parquet(file: TextIO, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    import pyarrow
    from pyarrow import parquet

    def column(cells: Sequence[Any]) -> Any:
        """A column whose cells have no one type that holds them exactly is written as text."""
        filled = [cell for cell in cells if cell is not None and cell != ""]
        typed = [None if cell == "" else cell for cell in cells]
        if {datetime.date, datetime.datetime} <= set(map(type, filled)):  # A workbook gives midnight as a date.
            typed = [
                datetime.datetime.combine(it, datetime.time()) if type(it) is datetime.date else it for it in typed
            ]
        try:
            if not any(isinstance(cell, str) for cell in filled) and filled:
                found = pyarrow.array(typed)
                parquet.write_table(pyarrow.table([found], ["trial"]), pyarrow.BufferOutputStream())
                if found.to_pylist() == typed:
                    return found
        except (pyarrow.ArrowException, OverflowError, UnicodeError):
            pass
        return pyarrow.array([None if cell is None else _as_plain_text(cell) for cell in cells], pyarrow.string())

    columns = [column(cells) for cells in zip(*rows, strict=True)] or [column([])] * len(header)
    content = pyarrow.BufferOutputStream()
    parquet.write_table(pyarrow.table(columns, distinct(header)), content)
    file.buffer.write(content.getvalue())
