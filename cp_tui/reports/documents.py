"""A comparison as a file: HTML, CSV or LaTeX."""

import csv
import io
from pathlib import Path

import msgspec

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.results.comparison import Comparison, Row, StudyComparison
from cp_tui.exchange.exporting import spreadsheet_cell
from cp_tui.reports import comparison_tables, formats
from cp_tui.reports.formats import Table
from cp_tui.text.display import printable

# The CSV's first columns. Programs may read them by position, so new ones go at the end.
_CSV_START = (
    *("task", "model", "target", "confidence", "n", "accuracy", "ceiling", "credibility", "op", "of", "coverage"),
    *("mean_size", "median_size", "everything", "empty", "pis", "acds", "threshold", "calibrated_on"),
    "calibration_items",
)
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def require_writable(file: Path) -> None:
    """Checked before the slow work, not after it."""
    if not file.absolute().parent.is_dir():
        raise CpTuiError(f"Cannot write {file}, because its folder does not exist.")
    if file.is_file():
        with file.open("rb") as existing:
            if existing.read(6) == b"SQLite":
                raise CpTuiError(f"{file} is a database, and a report would replace it. Choose another name.")


def write(kind: str, result: Comparison, file: Path) -> None:
    content = {"html": _html, "csv": _csv, "latex": _latex}[kind](result)
    with paths.replacing(file) as scratch:
        scratch.write_text(content, encoding="utf-8", newline="")


def _html(result: Comparison) -> str:
    from jinja2 import Environment

    from cp_tui.reports import methods, plots

    sections = [
        {
            "target": target,
            "tables": comparison_tables.main_tables(result, [target]),
            "plots": plots.plots(result, target),
        }
        for target in result.claims
    ]
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            result=result,
            sections=sections,
            details=comparison_tables.further_tables(result),
            agreement=formats.agreement(result.agreement) if isinstance(result, StudyComparison) else None,
            methods=methods.paragraph(result),
        )
    )


def _csv_cells(result: Comparison, row: Row) -> dict[str, object]:
    intervals = {
        "accuracy": row.accuracy_interval,
        "coverage": row.coverage_interval,
        "mean_size": row.mean_size_interval,
        "expected_coverage": row.expected_coverage,
    }
    cells = {name: getattr(row, name) for name in _CSV_START}
    if row.accepted_share is not msgspec.UNSET:
        cells["accepted_share"] = row.accepted_share
    cells["claim"] = result.claims[row.target]
    cells["provisional"] = comparison_tables.is_provisional(result, row.target)
    for name, interval in intervals.items():
        cells[f"{name}_low"], cells[f"{name}_high"] = interval or (None, None)
    return cells


def _csv(result: Comparison) -> str:
    flat = [_csv_cells(result, row) for row in result.rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in flat for name in row)))
    writer.writeheader()
    writer.writerows({name: spreadsheet_cell(value) for name, value in row.items()} for row in flat)
    return text.getvalue()


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)


def _tabular(table: Table) -> str:
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def _latex(result: Comparison) -> str:
    floats: list[list[str]] = []
    for table in comparison_tables.main_tables(result, list(result.claims)) + comparison_tables.further_tables(result):
        if table.title:
            floats.append([rf"\caption{{{_escaped(table.title)}}}", _tabular(table)])
        else:
            floats[-1] += [r"\par\medskip", _tabular(table)]
    blocks = ("\n".join([r"\begin{table}[htbp]", r"\centering", *lines, r"\end{table}"]) for lines in floats)
    notes = "\n".join(f"% {printable(note)}" for note in result.notes)
    return "\n\n".join([f"% Needs \\usepackage{{booktabs}}. Brackets hold 95% intervals.\n{notes}", *blocks]) + "\n"
