"""One line of typing over another screen: a note on its unit, or the name of a file."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from cp_tui import limits
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.widgets.field import Field, FieldRow
from cp_tui.tui.widgets.footer import KeyFooter


class NoteScreen(BaseScreen):
    """That screen stays in view, with a field over the last lines."""

    DEFAULT_CLASSES = "-over"
    BINDINGS = [
        key("enter", "finish", "save", shown_as="enter"),
        key("escape", "give_up", "cancel", shown_as="esc esc"),
    ]

    def __init__(
        self, present: str, save: Callable[[str], None], prompt: str = "Your note:", verb: str = "save the note"
    ) -> None:
        super().__init__()
        self._present, self._save, self._verb = present, save, verb
        self._row = FieldRow(prompt, limits.NOTE_CHARACTERS)

    def compose(self) -> ComposeResult:
        yield Vertical(self._message_line, self._row, KeyFooter(), id="note")

    def reworded(self, binding: Binding) -> Binding:
        return replace(binding, description=self._verb) if binding.action == "finish" else binding

    def opened(self) -> None:
        self.field.reset(self._present)

    @property
    def field(self) -> Field:
        return self._row.field

    async def type_key(self, key: str) -> None:
        self.tell("")
        await super().type_key(key)

    async def action_finish(self) -> None:
        self._save(self.field.value.strip())
        await self.action_close()

    async def action_give_up(self) -> None:
        if self.field.lets_go(self.tell):
            await self.action_close()
