"""The members of the models' sets: in a panel beside the item, and in full on a screen of their own."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from itertools import count, islice

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from cp_tui import levels, limits
from cp_tui.study.rounds.cards import Card, Column
from cp_tui.tasks import Task
from cp_tui.text.display import dotted
from cp_tui.text.slurs import masked
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.rounds import promise
from cp_tui.tui.screens.rounds.promise import ShownLevel
from cp_tui.tui.text import BLANK_LINE, chance, fit, plain, wrapped
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.field import Field, FieldRow
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel

_SHORTEST_MEMBER = 4  # with its comma and space
_MOST_LINES = 8


def _readable(card: Card, members: Iterable[str]) -> Iterable[str]:
    return members if card.show_slurs else map(masked, members)


def in_brief(task: Task, card: Card, level: Fraction, width: int, height: int) -> Drawn:
    """Each model's set, with as many of its likeliest members as fit."""
    lines, room = [], height // len(card.columns)
    for column in card.columns:
        share = column.held_as_hard(level) if card.is_calibrated else None
        hard = [] if share is None or room < 5 else [plain(f"Held on {share:.0%} of items this hard.", "dim")]
        rows = max(1, min(_MOST_LINES, room - len(hard) - 2))
        members = _readable(card, islice(column.members(level), rows * width // _SHORTEST_MEMBER))
        listed = wrapped(plain(column.why(level) or ", ".join(map(task.labels.name_of, members))), width - 2)
        if len(listed) > rows or column.size(level) > len(column.prediction.scores):
            listed = [*listed[:rows][:-1], listed[:rows][-1].rstrip() + " …"]
        lines += [promise.name_and_size(column, level, task), *listed, *hard, BLANK_LINE]
    return Drawn(lines[:-1][:height], plain(f"The {levels.percent(level)} sets"))


class SetsScreen(BaseScreen):
    BINDINGS = [
        key("pagedown,space", "scroll('pagedown')", "page", shown_as="pgup pgdn"),
        *(key(name, f"scroll('{name}')") for name in ("up", "down", "pageup")),
        key("/", "filter", "filter", "show only the members that have some text"),
        key("+,=", "raise_level", "confidence", "raise the confidence shown", "+ -"),
        key("-", "lower_level", "", "lower the confidence shown"),
        key("enter,escape", "stop_filtering", "done", shown_as="enter"),
        key("v,escape,enter,q", "close", "close", shown_as="v"),
    ]

    def __init__(self, task: Task, card: Card, level: ShownLevel) -> None:
        super().__init__()
        self._asked, self._card, self._level = task.of_item(card.item.query), card, level
        self._panels = [Panel(partial(self._draw, column)) for column in card.columns]
        self._row = FieldRow("Filter:", limits.ANSWER_CHARACTERS)
        self._is_filtering = self._has_a_new_filter = False

    def compose_body(self) -> ComposeResult:
        yield Horizontal(*self._panels, id="sets")
        yield self._row

    @property
    def field(self) -> Field | None:
        return self._row.field if self._is_filtering else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "scroll" or self._is_filtering == (action == "stop_filtering")

    async def press(self, key: str) -> None:
        await (self.type_key(key) if self._is_filtering and key == " " else super().press(key))

    async def type_key(self, key: str) -> None:
        await super().type_key(key)
        self._has_a_new_filter = True

    def action_filter(self) -> None:
        self._is_filtering = True

    def action_stop_filtering(self) -> None:
        self._is_filtering = False

    def action_raise_level(self) -> None:
        self._level.step(1)

    def action_lower_level(self) -> None:
        self._level.step(-1)

    def action_scroll(self, key: str) -> None:
        for panel in self._panels:
            panel.scroll_by_key(key)

    def headline(self) -> Headline:
        sentence = promise.in_words(self._card, self._level.value)
        return Headline(dotted(self.host.study.path.name, "the whole sets"), promise=sentence)

    def redraw(self) -> None:
        super().redraw()
        self._row.display = self._is_filtering or bool(self._row.field.value)
        for panel in self._panels:
            panel.redraw(from_the_top=self._has_a_new_filter)
        self._has_a_new_filter = False

    def _draw(self, column: Column, width: int, _height: int) -> Drawn:
        level, labels = self._level.value, self._asked.labels
        members, size = column.members(level), column.size(level)
        wanted = self._row.field.value.strip().lower()
        names = (label_text.in_a_row(labels, label, width - 12) for label in _readable(self._card, members))
        lines = [
            fit(Content.assemble((f"{rank:>4} ", "dim"), f"{chance(column.probability(label)):>6} ", name), width)
            for rank, label, name in zip(count(1), members, names)
            if wanted in name.plain.lower()
        ]
        why = wrapped(plain(column.why(level)), width) if column.why(level) else []
        part = f"first {len(members)} of {int(size):,}" if math.isfinite(size) and size > len(members) else ""
        heading = plain(f"rank chance {labels.noun}", "dim")
        return Drawn([*why, heading, *lines], promise.name_and_size(column, level, self._asked), plain(part, "dim"))
