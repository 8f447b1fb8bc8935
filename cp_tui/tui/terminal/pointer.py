"""Clicks and drags that answer. Like keys, each is finished with before the next event is read."""

import time
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.errors import NoWidget
from textual.geometry import Offset
from textual.widget import Widget
from textual.widgets._footer import FooterKey

from cp_tui.tui.bindings import name_of

if TYPE_CHECKING:
    from cp_tui.tui.app import CpTuiApp

_DOUBLE_CLICK_SECONDS = 0.5
_LEFT_BUTTON = 1
# These keys in a text's meta say what a click runs, and which word can be dragged over.
ACTION, WORD = "action", "word"


class Pointer:
    def __init__(self, app: "CpTuiApp") -> None:
        self._app = app
        self._pressed_at: Offset | None = None
        self._first_word: int | None = None  # of a drag that marks text
        self._is_too_soon = False  # for the button that is down
        self._on_show: tuple[object, ...] = ()
        self._on_show_since = 0.0

    def look(self, now: float) -> None:
        """Call this after anything that may have brought another screen or another item."""
        on_show = (self._app.front, self._app.front.subject_on_show)
        if on_show != self._on_show:
            self._on_show, self._on_show_since = on_show, max(now, time.monotonic())

    async def takes(self, event: events.MouseEvent) -> bool:
        """Whether the event is dealt with. Textual gets all others, to scroll, to hover and to select text."""
        if isinstance(event, events.MouseDown) and event.button == _LEFT_BUTTON:
            return await self._pressed(event)
        if isinstance(event, events.MouseMove) and self._first_word is not None and event.button == _LEFT_BUTTON:
            await self._dragged(event)
            return True
        if isinstance(event, events.MouseUp):
            return await self._released(event)
        return False

    def _meta(self, event: events.MouseEvent) -> dict:
        return self._app.front.get_style_at(*event.screen_offset).meta

    def _widget(self, event: events.MouseEvent) -> Widget | None:
        try:
            return self._app.front.get_widget_at(*event.screen_offset)[0]
        except NoWidget:
            return None

    async def _pressed(self, event: events.MouseEvent) -> bool:
        # The second half of a double click, or a click typed ahead, would land on something that nobody has read.
        self._is_too_soon = event.time - self._on_show_since < _DOUBLE_CLICK_SECONDS
        if self._is_too_soon:
            return True
        self._pressed_at, self._first_word = event.screen_offset, self._meta(event).get(WORD)
        if self._first_word is not None:
            await self._dragged(event)
            return True
        widget = self._widget(event)
        if isinstance(widget, FooterKey):
            name, front = name_of(widget.key), self._app.front
            if not name.isdigit():
                await self._app.gate.click_arrived(partial(front.press, name), event.time)
            return True
        return False

    async def _dragged(self, event: events.MouseEvent) -> None:
        word = self._meta(event).get(WORD)
        if word is not None:
            action = f"select_words({self._first_word}, {word})"
            await self._app.gate.click_arrived(partial(self._app.front.perform, action), event.time)

    async def _released(self, event: events.MouseEvent) -> bool:
        if self._is_too_soon:
            self._is_too_soon = False
            return True
        was_marking, is_a_click = self._first_word is not None, event.screen_offset == self._pressed_at
        self._pressed_at = self._first_word = None
        action = self._app.front.what_a_click_does(self._meta(event)) if is_a_click else None
        if was_marking or not action:
            return was_marking
        front = self._app.front
        front.end_any_selection(event)
        await self._app.gate.click_arrived(partial(front.perform, action), event.time)
        return True
