"""The app. It takes every key, paste and click itself, and finishes with each before it reads the next.

Textual would pass them on through the queues of focused widgets, where one that was typed ahead over a slow link could
reach the wrong item. So nothing that changes an answer runs in a widget's message handler.
"""

import os
import threading
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple, cast

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.widget import AwaitMount

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.tui import themes
from cp_tui.tui.bindings import Keyed, key
from cp_tui.tui.desk import PEOPLE
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.lead.by_name import screen_for
from cp_tui.tui.terminal import filters, keyboard, right_to_left
from cp_tui.tui.terminal.gate import Gate
from cp_tui.tui.terminal.held_keys import HOLD_SECONDS, QUIET_SECONDS
from cp_tui.tui.terminal.pointer import Pointer


class Next(NamedTuple):
    """What to annotate once the app has closed."""

    study: Path
    task: Task


class CpTuiApp(Keyed, App[Next], inherit_bindings=False):
    CSS_PATH = Path(__file__).with_name("app.tcss")
    AUTO_FOCUS = None
    # Textual's own palette searches in the background, so a quick Enter could run a stale match.
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [key("ctrl+p", "palette", "commands", "list all that you can do now, and choose a theme", "^p")]
    BINDINGS += [
        key("ctrl+t,tab", "next_tab(1)", "", "go to the next tab; so does tab, where it is free", "^t"),
        key("shift+tab", "next_tab(-1)"),
    ]

    def __init__(self, first: BaseScreen, study: Study | None) -> None:
        """A first run has no study yet, and attaches one later."""
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)  # Otherwise Textual would turn all to black.
        self.desk, self._first = first.make_a_desk(), first
        self.gate = Gate(self)
        self.has_a_study = threading.Event()
        if study:
            self.attach(study)
        self._pointer = Pointer(self)
        self._own_filters = filters.for_this_terminal()
        self._open_screens: list[BaseScreen] = [first]
        self.animation_level = "none"
        for theme in themes.THEMES.values():
            self.register_theme(theme)
        has_few_colours = self.no_color or self.console.color_system not in ("256", "truecolor")
        self._start_with_theme(themes.TERMINAL.name if has_few_colours else themes.remembered() or themes.DARK.name)

    def attach(self, study: Study) -> None:
        self.study = study
        self.gate.attach(study)
        self.has_a_study.set()

    def _start_with_theme(self, name: str) -> None:
        """A change of theme parses the stylesheet again. Textual starts dark, so that one needs only its colours."""
        if name == themes.DARK.name:
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())
        else:
            self.theme = name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.DARK.variables

    def get_line_filters(self) -> list[LineFilter]:
        return [*super().get_line_filters(), *self._own_filters]

    def get_default_screen(self) -> BaseScreen:
        return self._first

    @property
    def front(self) -> BaseScreen:
        return self._open_screens[-1]

    async def on_mount(self) -> None:
        self._ask_the_terminal(right_to_left.STOP_REORDERING)
        await AwaitMount(self._first, [self._first])
        await self.gate.attempt(self._first.shown)
        self._redraw(time.monotonic())
        self.start_ticking()

    def start_ticking(self) -> None:
        self.set_interval(QUIET_SECONDS / 3, lambda: self.call_later(self.tick))

    def on_unmount(self) -> None:
        self._ask_the_terminal(right_to_left.RESUME_REORDERING)

    def _ask_the_terminal(self, request: str) -> None:
        """It must not reorder lines that are already in visual order."""
        if right_to_left.is_reordering() and self._driver:
            self._driver.write(request)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            name = keyboard.name_of_key(event.key, event.character if event.is_printable else None)
            if name:
                await self.gate.key_arrived(name, event.time)
        elif isinstance(event, events.Paste) and event.text.startswith(keyboard.BURST):
            await self.gate.burst_arrived(event.text.removeprefix(keyboard.BURST), event.time)
        elif isinstance(event, events.Paste):
            await self.gate.paste(event.text)
        elif not isinstance(event, events.MouseEvent) or event.is_forwarded or not await self._pointer.takes(event):
            await super().on_event(event)
            return
        if self.gate.is_holding_repeats:
            self.set_timer(HOLD_SECONDS, lambda: self.call_later(self._settle_repeats))
        self._redraw(event.time)

    def _redraw(self, now: float) -> None:
        self.front.redraw()
        self._pointer.look(now)

    async def _settle_repeats(self) -> None:
        if await self.gate.settle_repeats(time.monotonic()):
            self._redraw(time.monotonic())

    async def tick(self, now: float | None = None) -> None:
        now = now or time.monotonic()
        if await self.gate.tick(now):
            self._redraw(now)

    def in_turn(self, work: Callable[[], Awaitable[object]]) -> None:
        """For a message handler: do some work between two keys, unless another screen has come to the front."""
        screen = self.front

        async def run() -> None:
            if self.front is screen:
                await self.gate.attempt(work)
                self._redraw(time.monotonic())

        self.call_later(run)

    def in_background(self, work: Callable[[], object]) -> None:
        """Run `work` in a thread, and draw again when it ends."""

        def work_then_redraw() -> None:
            work()
            self.call_later(lambda: self.front.redraw())

        threading.Thread(target=work_then_redraw, daemon=True).start()

    async def open_screen(self, screen: BaseScreen) -> None:
        with self.batch_update():
            self.front.redraw()
            await self.push_screen(screen)
            self._open_screens.append(screen)
            await screen.shown()
            self.front.redraw()

    async def begin_again_with(self, first: BaseScreen) -> None:
        """Put a screen in the first one's place, so that the tabs are its own and lead back to it."""
        self.desk, self._first = first.make_a_desk(), first
        await self.open_screen(first)

    async def close_screen(self, quietly: bool = False) -> None:
        """`quietly`, the screen beneath is not told that it is in front, since another is about to open."""
        with self.batch_update():
            self._open_screens.pop().closed()
            await self.pop_screen()
            if not quietly:
                await self.front.shown()
            self.front.redraw()

    def close_all(self) -> None:
        for screen in reversed(self._open_screens):
            screen.closed()
        if self.desk:
            self.desk.stop_every_job()

    def leave(self) -> None:
        self.gate.is_leaving = True
        self.exit()

    def leave_for(self, study: Path, task: Task) -> None:
        self.gate.is_leaving = True
        self.exit(Next(study, task))

    def tabs_of(self, screen: BaseScreen) -> tuple[str, ...]:
        return self.desk.tabs if self.desk and screen.tab else ()

    async def go_to_tab(self, tab: str) -> None:
        """Any tab that this person may not have leads to the screen for answering."""
        assert self.desk
        with self.batch_update():
            self.front.put_aside()
            while self.front is not self._first:
                await self.close_screen(quietly=True)
            if tab in self.desk.tabs and tab != self.desk.home:
                await self.open_screen(screen_for(tab, self.desk))
            else:
                await self._first.shown()

    async def action_next_tab(self, step: int) -> None:
        tabs, now = self.tabs_of(self.front), self.front.tab
        await self.go_to_tab(tabs[(tabs.index(now) + step) % len(tabs)] if now in tabs else PEOPLE)

    async def action_run_errand(self, tab: str, action: str = "") -> None:
        if tab != self.front.tab:
            await self.go_to_tab(tab)
        if action and tab == self.front.tab:
            await self.front.perform(action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("next_tab", "run_errand"):
            return bool(self.tabs_of(self.front)) and not self.front.typing
        return action != "palette" or not self.front.has_class("-over")

    async def action_palette(self) -> None:
        from cp_tui.tui.screens.palette import PaletteScreen

        await self.open_screen(PaletteScreen(self.front))

    def action_use_theme(self, name: str) -> None:
        self.theme = name
        try:
            themes.remember(name)
        except OSError as error:
            raise CpTuiError(f"The theme could not be remembered for next time: {error.strerror}.") from error

    def on_text_selected(self) -> None:
        self.call_later(self.copy_the_selection)

    def copy_the_selection(self) -> bool:
        """Returns whether any text is selected."""
        text = cast(str | None, self.front.get_selected_text())
        if text:
            self.copy_to_clipboard(text)
            self.front.tell("Copied. If your terminal does not allow that, hold Shift while you select.")
            self.front.redraw()
        return bool(text)
