"""Cloze norms as a CSV file that R's read.csv takes with no options."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cp_tui import outputs
from cp_tui.exchange.exporting import spreadsheet_cell

_NORMS_START = re.compile(rb"[^\n]*item,text,answer,is_original,count,cloze,")


def _cell(value: object) -> object:
    if value is None or value == math.inf:
        return "NA"
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.10g}" if isinstance(value, float) else spreadsheet_cell(value)


def write(file: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path | None:
    """Writes the norms. If that replaces a file which held no norms, returns where the old file is kept."""
    with outputs.replacing(file) as scratch, scratch.open("w", encoding="utf-8", newline="") as content:
        csv.writer(content).writerows(map(_cell, row) for row in (header, *rows))
        return outputs.keep_if_foreign(file, _NORMS_START)
