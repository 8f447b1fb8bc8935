"""A report's verdict, tables and notes as the lines of a panel."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from textual.content import Content

from cp_tui.render import fitting
from cp_tui.render.report import Report, Section, Table
from cp_tui.text.display import model_title
from cp_tui.tui.text import BLANK_LINE, WIDEST, hanging, plain, with_commands_marked, wrapped
from cp_tui.tui.themes import model_style

_GAP = 2


def prose(sentences: Iterable[str], width: int, style: str = "") -> list[Content]:
    return [line for each in sentences for line in wrapped(with_commands_marked(each, style), min(width, WIDEST))]


def notes(sentences: Iterable[str], width: int) -> list[Content]:
    bullet = Content.styled("· ", "dim")
    return [line for each in sentences for line in hanging(bullet, plain(each, "dim"), min(width, WIDEST))]


def coloured(lines: Iterable[Content], models: Iterable[str]) -> list[Content]:
    """With each model's name in its colour."""
    found = list(lines)
    for name in sorted(models, key=len):
        style = f"bold {model_style(name)}"
        found = [_with_word_styled(line, model_title(name), style) for line in found]
    return found


def _with_word_styled(line: Content, word: str, style: str) -> Content:
    start = line.plain.find(word)
    while start >= 0:
        line = line.stylize(style, start, start + len(word))
        start = line.plain.find(word, start + len(word))
    return line


def table_lines(table: Table, width: int) -> list[Content]:
    lines = [*prose(filter(None, [table.title]), width, "bold"), *prose(filter(None, [table.lead]), width)]
    for part in fitting.parts(table, width, _GAP) if table.rows else ():
        lines += _row(part, part.table.header, "dim")
        for row in part.table.rows:
            lines += _row(part, row)
    return [*lines, *prose(table.remarks, width, "dim")]


def _row(part: fitting.Part, cells: Sequence[str], style: str = "") -> list[Content]:
    columns = []
    for number, (cell, room) in enumerate(zip(cells, part.widths, strict=True)):
        pieces = [piece for line in cell.split("\n") for piece in _within(plain(line, style), room)]
        is_text = number < part.table.text_columns
        columns.append([_padded(piece, room, is_text) for piece in pieces])
    height = max(map(len, columns))
    if style:  # Headings end on the same line.
        columns = [[BLANK_LINE] * (height - len(column)) + column for column in columns]
    rows = zip_longest(*columns, fillvalue=BLANK_LINE)
    return [Content(" " * _GAP).join(map(_padded, row, part.widths)) for row in rows]


def _within(text: Content, room: int) -> list[Content]:
    return [text] if text.cell_length <= room else [line.rstrip() for line in text.wrap(room)]


def _padded(text: Content, room: int, on_the_right: bool = True) -> Content:
    spare = max(0, room - text.cell_length)
    return text.pad_right(spare) if on_the_right else text.pad_left(spare)


def section_lines(section: Section, width: int) -> list[Content]:
    lines = prose(filter(None, [section.heading]), width, "bold")
    for paragraph in section.paragraphs:
        lines += prose([paragraph.text], width, "bold" if paragraph.stressed else "")
    remarks = [note for note in section.notes if not note.startswith("--")]  # The app takes no options.
    parts = [lines, *(table_lines(table, width) for table in section.tables), notes(remarks, width)]
    return spaced(parts)


def spaced(parts: Iterable[Sequence[Content]]) -> list[Content]:
    return [line for part in parts if part for line in (BLANK_LINE, *part)][1:]


def report_lines(report: Report, width: int) -> list[Content]:
    """What the command prints in brief. The details may show the answers to items that are still open."""
    sections = (section_lines(section, width) for section in report.shown_sections(details=False))
    return spaced([prose(report.verdict, width), *sections])
