"""The command palette, which lists what the screen beneath it can do now."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList

from cp_tui.tui import themes
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.text import plain
from cp_tui.tui.widgets.field import Field, FieldRow
from cp_tui.tui.widgets.footer import KeyFooter

_LONGEST_QUERY, _KEY_COLUMN = 60, 10


class _Command(NamedTuple):
    words: str
    action: str
    key: str = ""
    footer: str = ""  # its word in the footer, by which it can be found too


def _commands(screen: BaseScreen) -> list[_Command]:
    """A key with an argument, such as a digit, means nothing by itself."""
    found: dict[str, _Command] = {}
    for _, binding, *_ in screen.active_bindings.values():
        if binding.tooltip and "(" not in binding.action and binding.action != "palette":
            words = binding.tooltip[0].upper() + binding.tooltip[1:]
            shown = screen.app.get_key_display(binding)
            found.setdefault(binding.action, _Command(words, binding.action, shown, binding.description))
    desk = screen.host.desk if screen.host.tabs_of(screen) else None
    errands = [
        _Command(errand.words, f"run_errand('{errand.tab}', '{errand.action}')")
        for errand in (desk.errands if desk else ())
        if errand.action not in found
    ]
    return [*found.values(), *errands, *(_Command(f"Theme: {name}", f"use_theme('{name}')") for name in themes.THEMES)]


class PaletteScreen(BaseScreen):
    DEFAULT_CLASSES = "-over"
    BINDINGS = [
        key("up", "step(-1)", "choose", shown_as="up down"),
        key("down", "step(1)"),
        key("enter", "run", "do it", shown_as="enter"),
        key("escape", "give_up", "close", shown_as="esc"),
    ]

    def __init__(self, beneath: BaseScreen) -> None:
        super().__init__()
        self._beneath, self._every = beneath, _commands(beneath)
        self._found = self._every
        self._row, self._options = FieldRow("Find a command:", _LONGEST_QUERY), OptionList()
        self._options.can_focus = False

    def compose(self) -> ComposeResult:
        frame = Vertical(self._row, self._options, self._message_line, id="palette")
        frame.border_title = "Commands"
        yield frame
        yield KeyFooter()

    @property
    def field(self) -> Field:
        return self._row.field

    def opened(self) -> None:
        self._search()

    async def type_key(self, key: str) -> None:
        await super().type_key(key)
        self._search()

    def _search(self) -> None:
        """Every typed word must start a word of the command. One that starts with what was typed comes first."""
        typed = self.field.value.casefold().strip()

        def matches(command: _Command) -> bool:
            words = f"{command.words} {command.footer}".casefold().split()
            return all(any(word.startswith(start) for word in words) for start in typed.split())

        def comes_later(command: _Command) -> bool:
            return not command.words.casefold().startswith(typed) and command.footer != typed

        self._found = sorted(filter(matches, self._every), key=comes_later)
        self._options.set_options(
            Content.assemble(plain(each.key.ljust(_KEY_COLUMN), "bold $accent"), plain(each.words))
            for each in self._found
        )
        # With nothing typed, Enter must not run whatever happens to stand first.
        self._options.highlighted = 0 if self._found and typed else None
        self.tell("" if self._found else "No command has those words.")

    def action_step(self, step: int) -> None:
        if self._found:
            now = self._options.highlighted
            self._options.highlighted = (min(0, step) if now is None else now + step) % len(self._found)

    async def action_run(self) -> None:
        if self._options.highlighted is not None:
            await self._run(self._found[self._options.highlighted])

    def what_a_click_does(self, meta: dict) -> str | None:
        return f"run_option({meta['option']})" if "option" in meta else None

    async def action_run_option(self, number: int) -> None:
        await self._run(self._found[number])

    async def _run(self, command: _Command) -> None:
        host = self.host
        if host.front is self:  # It has closed already, if the command is being run again after a wait.
            await host.close_screen()
        if host.front is self._beneath:
            await self._beneath.perform(command.action)

    async def action_give_up(self) -> None:
        """Once something is typed, one Escape could be line noise, after which letters would be commands."""
        if not self.field.value or self.field.lets_go(self.tell):
            await self.action_close()
