"""A report as the text of a file: HTML, CSV or LaTeX."""

import csv
import io
from collections.abc import Callable
from pathlib import Path

from cp_tui.render import fitting, latex
from cp_tui.render.report import Report, Table
from cp_tui.study.storage.connection import to_json
from cp_tui.tables.formulas import is_formula

_PAGE_WIDTH = 96  # So many digits fit the HTML page, in the widest of the usual system fonts.
_FEWEST_FOR_CONTENTS = 3


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, str) and (is_formula(value) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def as_csv(report: Report) -> str:
    """The report's records. One that has none gives its tables, with an empty row between them."""
    rows: list[list[object]] = []
    if report.records:
        columns = list(dict.fromkeys(name for record in report.records for name in record))
        rows.append([*columns])
        rows += [[record.get(name) for name in columns] for record in report.records]
    else:
        for table in (table for section in report.shown_sections(details=True) for table in section.tables):
            if rows:
                rows.append([])
            rows += [[*row] for row in (table.flat_header, *table.rows)]
    text = io.StringIO()
    csv.writer(text).writerows(map(spreadsheet_cell, row) for row in rows)
    return text.getvalue()


def as_html(report: Report) -> str:
    """One page that needs no other file."""
    from jinja2 import Environment, FileSystemLoader

    from cp_tui.render.page_plots import pictures

    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
    sections = report.shown_sections(details=True)
    headings = [(number, section.heading) for number, section in enumerate(sections, start=1) if section.heading]
    contents = headings if len(headings) >= _FEWEST_FOR_CONTENTS else []
    page = environment.get_template("page.html")
    return page.render(report=report, sections=sections, contents=contents, pictures=pictures, fitted=_fitted)


def _fitted(table: Table) -> list[Table]:
    """A table that is wider than the page is divided, so that none scrolls sideways."""
    return [part.table for part in fitting.parts(table, _PAGE_WIDTH, gap=3)] if table.rows else [table]


DRAWERS: dict[str, Callable[[Report], str]] = {"html": as_html, "csv": as_csv, "latex": latex.as_latex}


def write_report(report: Report, form: str, scratch: Path) -> None:
    """The caller puts the scratch file in its place, through `destinations`."""
    scratch.write_text(DRAWERS[form](report), encoding="utf-8", newline="")
