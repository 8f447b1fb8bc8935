"""Each model's set in full, side by side."""

import math
from fractions import Fraction

from rich.text import Text

from cp_tui import levels, limits
from cp_tui.screens.candidates import set_size
from cp_tui.screens.drawing import fit, probability, spread
from cp_tui.screens.editor import Editor, label_text
from cp_tui.screens.page import Page
from cp_tui.study.cards import Card, Column
from cp_tui.tasks import Task
from cp_tui.text.display import model_title


class Level:
    """The confidence on show, shared by the pages that can change it."""

    def __init__(self, value: Fraction) -> None:
        self.value = value

    def press(self, key: str) -> bool:
        step = {"+": 1, "=": 1, "-": -1}.get(key, 0)
        self.value = levels.GRID[max(0, min(levels.GRID.index(self.value) + step, len(levels.GRID) - 1))]
        return bool(step)


class SetsPage(Page):
    def __init__(self, task: Task, card: Card, level: Level) -> None:
        self._task, self._card, self._level = task, card, level
        self._filter = Editor(limits.ANSWER_CHARACTERS)
        self._filtering = False
        self._top = 0
        self._page_height = 1

    @property
    def typing(self) -> bool:
        return self._filtering

    def press(self, key: str) -> None:
        steps = {"down": 1, "up": -1, "pagedown": self._page_height, "pageup": -self._page_height}
        if key in steps:
            self._top += steps[key]
        elif self._filtering:
            self._filtering = key not in ("enter", "escape")
            self._filter.press(key)
            self._top = 0
        elif key == "/":
            self._filtering = True
        elif key == " ":
            self._top += self._page_height
        elif key in ("escape", "enter", "v", "q"):
            self.host.close_page()
        else:
            self._level.press(key)

    def _column(self, column: Column) -> tuple[list[Text], list[Text]]:
        level = self._level.value
        members, size = column.members(level), column.size(level)
        wanted = self._filter.text.strip().lower()
        named = [(rank, label, label_text(self._task, label)) for rank, label in enumerate(members, start=1)]
        rows = [
            Text.assemble((f"{rank:>4} ", "dim"), f"{probability(column.probability(label)):>4} ", name)
            for rank, label, name in named
            if wanted in name.plain.lower()
        ]
        part = f"first {len(members)} of {int(size):,}" if math.isfinite(size) and size > len(members) else ""
        heading = [
            Text(f" {model_title(column.name)}: {set_size(column, level, self._task)}", "bold"),
            Text(f" {column.why(level) or part}", "dim"),
        ]
        return heading, rows

    def draw(self, width: int, height: int) -> list[Text]:
        each = min(width // max(1, len(self._card.columns)), 70)
        columns = [self._column(column) for column in self._card.columns]
        footer = self.footer(
            "enter done" if self._filtering else "pgup pgdn page  / filter  + - confidence  v close", width
        )
        self._page_height = room = max(1, height - 4 - len(footer))
        self._top = max(0, min(self._top, max((len(rows) for _, rows in columns), default=0) - room))
        cells = [heading + rows[self._top : self._top + room] + [Text()] * room for heading, rows in columns]
        table = [Text(" ").join(fit(column[line], each - 1) for column in cells) for line in range(room + 2)]
        title = f"Sets that hold {self._card.calibration.claim}"
        searching = self._filter.draw("Filter:", width) if self._filtering or self._filter.text else Text()
        return [
            spread(title, f"{levels.percent(self._level.value)} sets", width, "bold reverse"),
            *table,
            searching,
            *footer,
        ]
