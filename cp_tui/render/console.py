"""Lines, tables and notes on standard output. Text stays text, whatever it holds."""

from collections.abc import Iterable

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from cp_tui.render import fitting
from cp_tui.render.formatting import Table
from cp_tui.text.display import glyph, printable, unicode_terminal


def print_line(text: str = "", style: str = "") -> None:
    Console().print(Text(printable(text), style))


def print_table(table: Table) -> None:
    for part in fitting.parts(table, Console().width, gap=2):
        _print_part(part.table)


def _print_part(table: Table) -> None:
    print_line()
    if table.title:
        print_line(table.title, "bold")
    if table.lead:
        print_line(table.lead)
    frame = box.SIMPLE_HEAD if unicode_terminal() else None
    drawn = rich_table.Table(box=frame, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(table.header):
        heading = Text("\n".join(map(printable, name.split("\n"))))
        if number < table.text_columns:
            drawn.add_column(heading, overflow="fold")
        else:
            drawn.add_column(heading, justify="right", overflow="fold", no_wrap=True)
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(drawn)
    for remark in table.remarks:
        print_line(remark)


def print_notes(notes: Iterable[str], spaced: bool = True) -> None:
    if spaced:
        print_line()
    grid = rich_table.Table.grid(padding=(0, 1))
    for note in notes:
        grid.add_row(glyph("•", "*"), Text(printable(note)))
    Console().print(grid)


def print_tables(tables: list[Table]) -> None:
    for table in tables:
        print_table(table)
