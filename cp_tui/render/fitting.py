"""Making a table fit a page of so many characters, without ever breaking a figure from its interval."""

import textwrap
from dataclasses import replace
from typing import NamedTuple

from rich.cells import cell_len

from cp_tui.render.report import Table

_NARROWEST_TEXT = 20  # The columns of text may be wrapped down to this width, all together.


class Part(NamedTuple):
    table: Table
    widths: list[int]  # A column of text that is narrower than its cells must wrap.


def _width(text: str) -> int:
    return max(map(cell_len, text.split("\n")))


def _widths(table: Table) -> list[int]:
    return [max(map(_width, column)) for column in zip(table.header, *table.rows, strict=True)]


def _with_narrow_headings(table: Table) -> Table:
    def narrowed(heading: str, width: int) -> str:
        lines = (textwrap.fill(line, max(width, 9), break_long_words=False) for line in heading.split("\n"))
        return "\n".join(lines)

    cells = _widths(replace(table, header=[""] * len(table.header)))
    return replace(table, header=list(map(narrowed, table.header, cells)))


def parts(table: Table, room: int, gap: int) -> list[Part]:
    """Headings wrap first. Then the figures are divided among several tables, each with all the columns of text."""

    def needed(widths: list[int]) -> int:
        return sum(widths) + gap * (len(widths) - 1)

    if needed(_widths(table)) > room:
        table = _with_narrow_headings(table)
    widths, text, end = _widths(table), table.text_columns, len(table.header)
    least_text = min(sum(widths[:text]), _NARROWEST_TEXT) + gap * text
    while end > text + 1 and least_text + needed(widths[text:end]) > room:
        end = table.best_break if table.best_break and text < table.best_break < end else end - 1
    widths = widths[:end]
    while needed(widths) > room and max(widths[:text], default=0) > 1:
        widths[max(range(text), key=widths.__getitem__)] -= 1
    if end == len(table.header):
        return [Part(table, widths)]
    first, rest = (
        [[*row[:text], *row[columns]] for row in (table.header, *table.rows)]
        for columns in (slice(text, end), slice(end, None))
    )
    return [
        Part(replace(table, header=first[0], rows=first[1:], remarks=()), widths),
        *parts(replace(table, title="", lead="", header=rest[0], rows=rest[1:], best_break=None), room, gap),
    ]
