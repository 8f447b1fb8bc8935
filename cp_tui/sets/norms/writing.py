"""Cloze norms as a CSV file that R's read.csv takes with no options."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from cp_tui.render.files import spreadsheet_cell
from cp_tui.study.storage import destinations
from cp_tui.study.storage.written import WrittenFiles


def _cell(value: object) -> object:
    if value is None or value == math.inf:
        return "NA"
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.10g}" if isinstance(value, float) else spreadsheet_cell(value)


def write(file: Path, record: WrittenFiles, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path | None:
    """Writes the norms. Returns where the file that they replaced is kept, if that had to be kept."""
    with (
        destinations.writing_file(file, record) as output,
        output.scratch.open("w", encoding="utf-8", newline="") as content,
    ):
        csv.writer(content).writerows(map(_cell, row) for row in (header, *rows))
    return output.kept
