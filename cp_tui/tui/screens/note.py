"""Writing a note on the unit that is on screen."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from cp_tui import limits
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.widgets.field import Field, FieldRow
from cp_tui.tui.widgets.footer import KeyFooter


class NoteScreen(BaseScreen):
    """The unit stays in view, with a field over the last lines."""

    DEFAULT_CLASSES = "-over"
    BINDINGS = [
        key("enter", "finish", "save the note", shown_as="enter"),
        key("escape", "give_up", "cancel", shown_as="esc esc"),
    ]

    def __init__(self, present: str, save: Callable[[str], None]) -> None:
        super().__init__()
        self._present, self._save = present, save
        self._row = FieldRow("Your note:", limits.NOTE_CHARACTERS)

    def compose(self) -> ComposeResult:
        yield Vertical(self._message_line, self._row, KeyFooter(), id="note")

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
