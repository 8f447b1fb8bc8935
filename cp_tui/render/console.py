"""Reports, and single lines, tables and notes, on standard output. Text stays text, whatever it holds."""

from collections.abc import Iterable

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from cp_tui.render import fitting
from cp_tui.render.report import Plot, Report, Section, Table
from cp_tui.text.display import glyph, printable, unicode_terminal


def print_report(report: Report, details: bool = False) -> None:
    if report.title:
        print_line(report.title, "bold")
    if report.verdict:
        print_notes(report.verdict, spaced=False)
    for number, section in enumerate(report.shown_sections(details)):
        follows_the_title = number == 0 and not report.verdict
        _print_section(section, spaced=not follows_the_title)


def _print_section(section: Section, spaced: bool) -> None:
    # Lines are scarce in a terminal, so a table's own title stands for the heading above it.
    opens_with_a_title = not section.paragraphs and section.tables and section.tables[0].title
    heading = "" if opens_with_a_title else section.heading
    if spaced and (heading or section.paragraphs):
        print_line()
    if heading:
        print_line(heading, "bold")
    for paragraph in section.paragraphs:
        print_line(paragraph.text, "bold" if paragraph.stressed else "")
    for table in section.tables:
        if table.rows:
            print_table(table)
        else:
            _print_title_and_lead(table)
    for plot in section.plots:
        _print_plot(plot)
    if section.notes:
        follows_the_heading = heading and not (section.paragraphs or section.tables or section.plots)
        print_notes(section.notes, spaced=not follows_the_heading)


def _print_plot(plot: Plot) -> None:
    from cp_tui.render import console_plots

    if not plot.drawn_panels:
        return
    console = Console()
    legend, *panels = console_plots.lines(plot, console.width)
    console.print()
    console.print(legend)
    for line in panels:
        console.print(line, soft_wrap=True)


def print_line(text: str = "", style: str = "") -> None:
    Console().print(Text(printable(text), style))


def print_table(table: Table) -> None:
    for part in fitting.parts(table, Console().width, gap=2):
        _print_part(part.table)


def _print_title_and_lead(table: Table) -> None:
    print_line()
    if table.title:
        print_line(table.title, "bold")
    if table.lead:
        print_line(table.lead)


def _print_part(table: Table) -> None:
    _print_title_and_lead(table)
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
