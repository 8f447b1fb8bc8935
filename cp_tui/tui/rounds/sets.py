"""The sets on screen: what they promise, their confidence level, and the page that lists them in full."""

import math
from fractions import Fraction
from itertools import count

from rich.text import Text

from cp_tui import levels, limits
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds.cards import Card, Column
from cp_tui.tasks import Task, task_named
from cp_tui.text.display import model_title
from cp_tui.text.slurs import masked
from cp_tui.tui.parts.drawing import fit, probability, spread
from cp_tui.tui.parts.editor import Editor, label_text
from cp_tui.tui.parts.keys import LEVEL_KEYS, Key
from cp_tui.tui.parts.page import Scrolling
from cp_tui.tui.rounds.round_view import set_size


def claim_for(card: Card) -> str:
    """Says what the sets promise for this item, in words that follow the word "sets"."""
    version = card.calibration
    if not version:
        return "with no calibration"
    source, guarantee = version.basis.source, GUARANTEES.get(version.target)
    if not guarantee:
        return f"for {version.target}, a target that this cp-tui lacks"
    if not card.is_calibrated:
        return f"with no guarantee: calibrated on {source.described if source else 'several sources'}"
    if guarantee.from_ticks and version.basis.none_unrecorded:
        claim = f"for {version.target}, if a listed answer always fits"
    else:
        claim = f"for {guarantee.brief(version.basis)}"
    if version.grouping.within_places:  # Small grades are joined, so "at each" would say too much.
        claim = f"{claim}, by {version.grouping.kind}"
    elif version.grouped_by:
        claim = f"{claim}, at each {version.grouped_by}"
    claim = f"{claim}, approximately" if task_named(card.item.task).caution else claim
    return f"{claim}, provisional" if version.provisional else claim


class ShownLevel:
    """The confidence on show, shared by the pages that can change it."""

    def __init__(self, value: Fraction) -> None:
        self.value = value

    def step(self, name: str) -> None:
        place = levels.GRID.index(self.value) + (-1 if name == "-" else 1)
        self.value = levels.GRID[max(0, min(place, len(levels.GRID) - 1))]


class SetsPage(Scrolling):
    typing = False  # It is true while the filter is being edited.

    def __init__(self, task: Task, card: Card, level: ShownLevel) -> None:
        self._task, self._card, self._level = task.of_item(card.item.query), card, level
        self._filter = Editor(limits.ANSWER_CHARACTERS)

    def keys(self) -> list[Key]:
        if self.typing:
            return [self.scroll_keys(), Key(["enter", "escape"], self._toggle_filter, "enter done")]
        return [
            self.scroll_keys("pgup pgdn page"),
            Key([" "], self.scroll),
            Key(["/"], self._toggle_filter, "/ filter"),
            Key(LEVEL_KEYS, self._level.step, "+ - confidence"),
            Key(["v", "escape", "enter", "q"], self.close, "v close"),
        ]

    def _toggle_filter(self, _name: str) -> None:
        self.typing = not self.typing

    def edit(self, name: str) -> None:
        self._filter.press(name)
        self.top = 0

    def _column(self, column: Column) -> tuple[list[Text], list[Text]]:
        level = self._level.value
        members, size = column.members(level), column.size(level)
        wanted = self._filter.text.strip().lower()
        readable = members if self._card.show_slurs else map(masked, members)
        named = zip(count(1), members, (label_text(self._task, label) for label in readable))
        lines = [
            Text.assemble((f"{rank:>4} ", "dim"), f"{probability(column.probability(label)):>4} ", name)
            for rank, label, name in named
            if wanted in name.plain.lower()
        ]
        part = f"first {len(members)} of {int(size):,}" if math.isfinite(size) and size > len(members) else ""
        heading = [
            Text(f" {model_title(column.name)}: {set_size(column, level, self._task)}", "bold"),
            Text(f" {column.why(level) or part}", "dim"),
        ]
        return heading, lines

    def draw(self, width: int, height: int) -> list[Text]:
        each = min(width // max(1, len(self._card.columns)), 70)
        columns = [self._column(column) for column in self._card.columns]
        footer = self.footer(width)
        self.page_height = room = max(1, height - 4 - len(footer))
        self.top = max(0, min(self.top, max((len(lines) for _, lines in columns), default=0) - room))
        cells = [heading + lines[self.top : self.top + room] + [Text()] * room for heading, lines in columns]
        table = [Text(" ").join(fit(column[line], each - 1) for column in cells) for line in range(room + 2)]
        title = f"Sets {claim_for(self._card)}"
        searching = self._filter.draw("Filter:", width) if self.typing or self._filter.text else Text()
        heading = spread(title, f"{levels.percent(self._level.value)} sets", width, "bold reverse")
        return [heading, *table, searching, *footer]
