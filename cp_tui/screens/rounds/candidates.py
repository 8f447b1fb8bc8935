"""The ten rows, with each model's verdict beside them."""

import math
from fractions import Fraction

from rich.text import Text

from cp_tui import levels
from cp_tui.screens.parts import options
from cp_tui.screens.parts.drawing import bar, fit, probability, row_start
from cp_tui.screens.parts.editor import label_text
from cp_tui.study.rounds.cards import Column
from cp_tui.study.rounds.drafts import Draft
from cp_tui.tasks import Task
from cp_tui.text.display import counted, model_title

_ROW_START = 7
_WIDEST_COLUMN = 32
_OPTION_COLUMN = 15


def set_size(column: Column, level: Fraction, task: Task) -> str:
    size = column.size(level)
    if math.isnan(size):
        return f"{len(column.prediction.scores)}+ {task.labels.noun}s"
    if math.isinf(size):
        return "everything"
    return counted(int(size), task.labels.noun) if size else "empty"


def _verdict(column: Column, label: str, level: Fraction, width: int) -> Text:
    share, edge = column.probability(label), column.edge_level(label)
    figures = f"{probability(share):>4} {levels.percent(edge) if edge else '-':>5}"
    cells = max(0, min(width - 17, 16))
    if not column.holds(label, level):
        return fit(Text(f"out {' ' * cells}{figures}", "dim"), width)
    drawn = fit(Text(bar(share, cells), "green"), cells) if cells else ""
    return fit(Text.assemble(("in  ", "bold"), drawn, figures), width)


def _widths(task: Task, headings: list[list[str]], width: int) -> tuple[int, int]:
    """For the labels, and for each model's column. A label with a description takes room from the columns."""
    narrowest_column, widest_label = (16, 64) if task.labels.closed else (22, 36)
    count = max(1, len(headings))
    wanted = max(narrowest_column, (width - 60) // count, *(len(part) + 2 for parts in headings for part in parts))
    each = min(wanted, _WIDEST_COLUMN, (width - 30) // count)
    return min(width - _ROW_START - each * len(headings), widest_label), each


def draw_options(task: Task, draft: Draft, level: Fraction, cursor: int | None, width: int) -> list[Text]:
    """For an item with options of its own, which are too long to stand beside columns."""
    card = draft.card
    columns, labels = [] if card.hidden else card.columns, task.labels.ids
    each = min(_OPTION_COLUMN + 3 * (len(columns) < 3), (width - _ROW_START) // max(1, len(columns)))
    headings = Text().join(fit(Text(f"{model_title(c.name)}: {set_size(c, level, task)}"), each) for c in columns)
    question = "Pick the first that fits." if draft.mode == "first" else task.question
    heading = fit(Text(f"   {question}"), min(width, options.WIDEST) - headings.cell_len) + headings
    heading.stylize("bold")
    return [
        heading,
        *options.draw(
            card.item.query.options,
            lambda number: row_start(number, labels[number] in draft.ticked, number == cursor),
            lambda number: Text().join(fit(_verdict(c, labels[number], level, _OPTION_COLUMN), each) for c in columns),
            width,
        ),
    ]


def draw_rows(task: Task, draft: Draft, level: Fraction, cursor: int | None, width: int) -> list[Text]:
    card = draft.card
    columns = [] if card.hidden else card.columns
    headings = [[model_title(column.name), set_size(column, level, task)] for column in columns]
    if len(columns) <= 2:
        headings = [[": ".join(parts)] for parts in headings]
    label_width, each = _widths(task, headings, width)

    question = "Pick the first that fits." if draft.mode == "first" else task.question
    lines = []
    for number, parts in enumerate(list(zip(*headings, strict=True)) or [()]):
        start = fit(Text("" if number else f"   {question}"), _ROW_START + label_width)
        lines.append(Text.assemble(start, *(fit(Text(part), each) for part in parts), style="bold"))
    for number, label in enumerate(card.item.candidates):
        ticked = label in draft.ticked
        name = fit(label_text(task, card.item.spelled(label), label_width - 3), label_width - 1)
        name.stylize("bold green" if ticked else "")
        verdicts = (_verdict(column, label, level, each) for column in columns)
        lines.append(Text.assemble(row_start(number, ticked, number == cursor), name, " ", *verdicts))
    return lines
