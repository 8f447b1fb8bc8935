"""The Textual app that hosts the pages."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from cp_tui.errors import CpTuiError
from cp_tui.screens.held_keys import QUIET_SECONDS
from cp_tui.screens.page import Page
from cp_tui.screens.stack import PageStack
from cp_tui.study import backups

_FIRST_BACKUP_SECONDS = 5
_BACKUP_CHECK_SECONDS = 60


class Canvas(Widget):
    """Sends only the lines that have changed."""

    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.strips: list[Strip] = []

    def show(self, lines: list[Text], width: int) -> None:
        console = self.app.console
        strips = [Strip(Text.assemble(line).render(console)).adjust_cell_length(width) for line in lines]
        changed = [y for y, strip in enumerate(strips) if y >= len(self.strips) or list(strip) != list(self.strips[y])]
        self.strips = strips
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return (self.strips[y] if y < len(self.strips) else Strip.blank(self.size.width)).apply_style(self.rich_style)


class Redraw(Message):
    pass


class _AppStack(PageStack):
    def __init__(self, study: Path, app: App[None]) -> None:
        super().__init__(study)
        self._app = app

    def leave(self) -> None:
        super().leave()
        self._app.exit()

    def in_background(self, work: Callable[[], object]) -> None:
        def work_then_redraw() -> None:
            work()
            self._app.post_message(Redraw())

        threading.Thread(target=work_then_redraw, daemon=True).start()


class PageApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { background: ansi_default; color: ansi_default; overflow: hidden hidden; }"

    def __init__(self, first: Page, study: Path) -> None:
        super().__init__(ansi_color=True)
        self.stack = _AppStack(study, self)
        self.canvas = Canvas()
        self._first = first
        self._study = study

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self.stack.open_page(self._first)
        self.redraw()
        self.set_interval(QUIET_SECONDS / 3, self._release_if_quiet)
        threading.Thread(target=self._keep_backups, daemon=True).start()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self.stack.key_arrived(_key_name(event), event.time)
        elif isinstance(event, events.Paste):
            self.stack.paste(event.text)
        else:
            await super().on_event(event)
            return
        self.redraw()

    def _release_if_quiet(self) -> None:
        if self.stack.release_if_quiet(time.monotonic()):
            self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def on_redraw(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if self.stack.pages:
            self.canvas.show(self.stack.draw(*self.size), self.size.width)

    def _keep_backups(self) -> None:
        time.sleep(_FIRST_BACKUP_SECONDS)
        while self.is_running:
            try:
                backups.back_up_if_due(self._study)
            except (CpTuiError, OSError) as error:
                self.stack.front.tell(f"Answers are saved, but the automatic backup failed: {error}")
                self.post_message(Redraw())
                time.sleep(backups.AUTOMATIC_SECONDS)
            time.sleep(_BACKUP_CHECK_SECONDS)


def _key_name(event: events.Key) -> str:
    if event.is_printable and event.character:
        return event.character
    # A stray Escape just before a key arrives as that key with alt.
    name = event.key.removeprefix("alt+")
    return {"space": " ", "ctrl+j": "enter", "ctrl+h": "backspace"}.get(name, name)


def run(first: Page, study: Path) -> int:
    app = PageApp(first, study)

    def exit_when_the_terminal_is_gone() -> None:
        # Textual would spin for ever on a dead terminal. Every answer is already committed.
        while os.isatty(0):
            time.sleep(0.5)
        app.stack.close_all()
        os._exit(1)

    threading.Thread(target=exit_when_the_terminal_is_gone, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.stack.leave))
    try:
        app.run(mouse=False)
    finally:
        app.stack.close_all()
    with suppress(CpTuiError, OSError):  # `doctor` reports on backups; leaving must not fail over one.
        backups.back_up_if_due(study)
    return app.return_code or 0
