"""The Textual app that hosts the pages."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.drivers import linux_driver
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from cp_tui.errors import CpTuiError
from cp_tui.study.storage import backups, soundness
from cp_tui.study.storage.connection import Damaged
from cp_tui.study.storage.file import Study
from cp_tui.tui.parts.page import Page
from cp_tui.tui.terminal import keyboard, right_to_left
from cp_tui.tui.terminal.held_keys import HOLD_SECONDS, QUIET_SECONDS
from cp_tui.tui.terminal.stack import PageStack

_FIRST_CHECK_SECONDS = 0.3
_FIRST_BACKUP_SECONDS = 5
_BACKUP_CHECK_SECONDS = 60


class Canvas(Widget):
    """The canvas sends the terminal only the lines that have changed."""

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


class _AppStack(PageStack):
    def __init__(self, study: Study, app: "PageApp") -> None:
        super().__init__(study)
        self._app = app

    def leave(self) -> None:
        super().leave()
        self._app.exit()

    def in_background(self, work: Callable[[], object]) -> None:
        def work_then_redraw() -> None:
            work()
            self._app.call_later(self._app.redraw)

        threading.Thread(target=work_then_redraw, daemon=True).start()


class PageApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { background: ansi_default; color: ansi_default; overflow: hidden hidden; }"

    def __init__(self, first: Page, study: Study) -> None:
        super().__init__(ansi_color=True)
        self.stack = _AppStack(study, self)
        self.canvas = Canvas()
        self._first = first
        self._study = study
        self._is_reordering = right_to_left.is_reordering()

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self._set_terminal_reordering(right_to_left.STOP_REORDERING)
        self.stack.open_page(self._first)
        self.redraw()
        self.set_interval(QUIET_SECONDS / 3, self._tick)
        threading.Thread(target=self._keep_backups, daemon=True).start()

    def on_unmount(self) -> None:
        self._set_terminal_reordering(right_to_left.RESUME_REORDERING)

    def _set_terminal_reordering(self, request: str) -> None:
        """The terminal must not reorder lines that are already in visual order."""
        if self._is_reordering and self._driver:
            self._driver.write(request)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            if name := keyboard.name_of_key(event.key, event.character if event.is_printable else None):
                self.stack.key_arrived(name, event.time)
        elif isinstance(event, events.Paste) and event.text.startswith(keyboard.BURST):
            self.stack.burst_arrived(event.text.removeprefix(keyboard.BURST), event.time)
        elif isinstance(event, events.Paste):
            self.stack.paste(event.text)
        else:
            await super().on_event(event)
            return
        if self.stack.repeats.is_holding:
            self.set_timer(HOLD_SECONDS, self._settle_repeats)
        self.redraw()

    def _settle_repeats(self) -> None:
        if self.stack.settle_repeats(time.monotonic()):
            self.redraw()

    def _tick(self) -> None:
        if self.stack.tick(time.monotonic()):
            self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def redraw(self) -> None:
        if self.stack.pages:
            lines = [right_to_left.for_display(line) for line in self.stack.draw(*self.size)]
            self.canvas.show(lines, self.size.width)

    def _keep_backups(self) -> None:
        """Takes automatic backups. A file that was too large to check at the start is first checked for damage."""
        path, pause = self._study.path, _FIRST_BACKUP_SECONDS if self._study.checked else _FIRST_CHECK_SECONDS
        while self.is_running:
            time.sleep(pause)
            try:
                if self._study.checked:
                    backups.back_up_if_due(path)
                else:
                    self._study.checked = True
                    soundness.verify(path)
                pause = _BACKUP_CHECK_SECONDS
            except Damaged as error:
                self._study.refusal = error
                self._warn(str(error))
                return
            except (CpTuiError, OSError) as error:
                self._warn(f"The automatic backup failed: {error}")
                pause = backups.AUTOMATIC_SECONDS

    def _warn(self, message: str) -> None:
        self.stack.front.tell(message)
        self.call_later(self.redraw)


def run(first: Page, study: Study) -> None:
    app = PageApp(first, study)
    setattr(linux_driver, "getincrementaldecoder", lambda _: keyboard.Decoder)  # noqa: B010  # Textual has no hook.

    def exit_when_the_terminal_is_gone() -> None:
        # Textual would spin for ever on a dead terminal. Every answer is already committed.
        while os.isatty(0):
            time.sleep(0.5)
        app.stack.close_all()
        os._exit(1)

    threading.Thread(target=exit_when_the_terminal_is_gone, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.stack.leave))
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # There is no terminal left to tidy.
    try:
        app.run(mouse=False)
    finally:
        app.stack.close_all()
    if not app.stack.waiting:
        with suppress(CpTuiError, OSError):  # `doctor` reports on backups; leaving must not fail over one.
            backups.back_up_if_due(study.path)
    if app.return_code:
        raise SystemExit(app.return_code)
