"""A report's tables for a paper. They need only booktabs, and fit the page of the standard article class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cp_tui.render import fitting
from cp_tui.render.report import Report, Table
from cp_tui.text.display import printable

_LINE = 76  # So many digits fit an article's line in the size that is set below, with some room for wider letters.
_LINES_ON_A_PAGE = 44
_SETTINGS = (r"\centering", r"\footnotesize", r"\setlength{\tabcolsep}{0.5em}")
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _heading(name: str, side: str) -> str:
    lines = r"\\".join(map(_escaped, name.split("\n")))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}" if "\n" in name else lines


def _tabular(part: fitting.Part) -> str:
    table, columns = part.table, []
    for number, width in enumerate(part.widths):
        must_wrap = any(len(row[number]) > width for row in table.rows)
        share = 100 * width // _LINE / 100  # Rounded up, several such columns would overfill the line.
        text = rf"p{{{share:.2f}\linewidth}}" if must_wrap else "l"
        columns.append(text if number < table.text_columns else "r")
    header = [_heading(name, "r" if kind == "r" else "l") for name, kind in zip(table.header, columns, strict=True)]
    rows = ([*map(_cell, row, columns)] for row in table.rows)
    first, *rest = (" & ".join(cells) + r" \\" for cells in (header, *rows))
    opening = rf"\begin{{tabular}}{{@{{}}{''.join(columns)}@{{}}}}"
    return "\n".join([opening, r"\toprule", first, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}"])


def _cell(text: str, column: str) -> str:
    """In a column that wraps, a long name may break after any of its signs."""
    if not column.startswith("p"):
        return _escaped(text)
    pieces = (_escaped(each) + (r"\allowbreak{}" if each in "_/-." else "") for each in text)
    return rf"\rightskip=0pt plus 1fil\relax {''.join(pieces)}"


def _lines_in_a_row(part: fitting.Part) -> int:
    """At most, and with one to spare where text wraps."""
    cells = (pair for row in part.table.rows for pair in zip(row, part.widths, strict=True))
    return max((len(cell) // width + 2 for cell, width in cells if len(cell) > width), default=1)


def _pages(part: fitting.Part) -> Iterator[fitting.Part]:
    """A float cannot be longer than a page."""
    table, step = part.table, max(1, _LINES_ON_A_PAGE // _lines_in_a_row(part))
    for at in range(0, max(1, len(table.rows)), step):
        page = replace(table, rows=table.rows[at : at + step], remarks=table.remarks if not at else ())
        yield part._replace(table=replace(page, title="", lead="") if at else page)


def as_latex(report: Report) -> str:
    """The report's prose becomes comments, and its plots are left out."""
    tables: list[Table] = []
    comments = list(report.verdict)
    for section in report.shown_sections(details=True):
        comments += [paragraph.text for paragraph in section.paragraphs]
        comments += section.notes
        if section.tables:
            first, *rest = section.tables
            tables += [replace(first, title=first.title or section.heading or report.title), *rest]
    return _floats(tables, comments)


def _floats(shown: Sequence[Table], comments: Sequence[str]) -> str:
    floats: list[list[str]] = []
    height = 0
    for part in (page for whole in shown for each in fitting.parts(whole, _LINE, gap=2) for page in _pages(each)):
        table, own = part.table, len(part.table.rows) * _lines_in_a_row(part) + 4
        height += own
        if table.title or not floats or height > _LINES_ON_A_PAGE:
            caption = ". ".join(filter(None, [table.title or "The table above, continued", table.lead]))
            floats.append([rf"\caption{{{_escaped(caption)}}}", _tabular(part)])
            height = own
        else:
            lead = [rf"{_escaped(table.lead)}\par"] if table.lead else []
            floats[-1] += [r"\par\medskip", *lead, _tabular(part)]
        floats[-1] += [rf"\par {_escaped(remark)}" for remark in table.remarks]
    blocks = ("\n".join([r"\begin{table}[htbp]", *_SETTINGS, *lines, r"\end{table}"]) for lines in floats)
    notes = "\n".join(f"% {printable(note)}" for note in comments)
    return "\n\n".join([f"% Needs \\usepackage{{booktabs}}.\n{notes}", *blocks]) + "\n"
