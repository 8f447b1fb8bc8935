"""A comparison as a file: HTML, CSV or LaTeX."""

import csv
import io
from pathlib import Path

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.exchange.exporting import spreadsheet_cell
from cp_tui.reports import tables
from cp_tui.reports.tables import Result, Table
from cp_tui.text.display import printable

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


def write(kind: str, result: Result, file: Path) -> None:
    content = {"html": _html, "csv": _csv, "latex": _latex}[kind](result)
    with paths.replacing(file) as scratch:
        scratch.write_text(content, encoding="utf-8", newline="")


def _html(result: Result) -> str:
    from jinja2 import Environment

    from cp_tui.reports import methods, plots

    sections = []
    for target, claim in result["claims"].items():
        own = result | {"claims": {target: claim}}
        shown = tables.headline(own) + tables.differences(own)
        sections.append({"target": target, "tables": shown, "plots": plots.plots(result, target)})
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            result=result,
            sections=sections,
            details=tables.criteria(result) + tables.groups(result),
            agreement=tables.agreement(result["agreement"]) if "agreement" in result else None,
            methods=methods.paragraph(result),
        )
    )


def _csv(result: Result) -> str:
    flat = []
    for row in result["rows"]:
        cells = {
            "claim": result["claims"][row["target"]],
            "provisional": result.get("provisional", False) and row["target"] != "original",
        }
        for name, value in row.items():
            if name.endswith("_interval") or name == "expected_coverage":
                stem = name.removesuffix("_interval")
                cells[f"{stem}_low"], cells[f"{stem}_high"] = value or (None, None)
        flat.append(
            {
                name: value
                for name, value in row.items()
                if not name.endswith("_interval") and name != "expected_coverage"
            }
            | cells
        )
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


def _latex(result: Result) -> str:
    floats: list[list[str]] = []
    for table in tables.headline(result) + tables.differences(result) + tables.criteria(result) + tables.groups(result):
        if table.title:
            floats.append([rf"\caption{{{_escaped(table.title)}}}", _tabular(table)])
        else:
            floats[-1] += [r"\par\medskip", _tabular(table)]
    blocks = ("\n".join([r"\begin{table}[htbp]", r"\centering", *lines, r"\end{table}"]) for lines in floats)
    notes = "\n".join(f"% {printable(note)}" for note in result["notes"])
    return "\n\n".join([f"% Needs \\usepackage{{booktabs}}. Brackets hold 95% intervals.\n{notes}", *blocks]) + "\n"
