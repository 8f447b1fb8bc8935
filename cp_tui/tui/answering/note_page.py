"""Writing a note on the unit that is on screen."""

from collections.abc import Callable

from rich.text import Text

from cp_tui import limits
from cp_tui.tui.parts.editor import Editor
from cp_tui.tui.parts.keys import Key
from cp_tui.tui.parts.page import Page


class NotePage(Page):
    """It draws the page beneath it, with a field in place of the last lines."""

    def __init__(self, beneath: Page, present: str, save: Callable[[str], None]) -> None:
        self._beneath, self._save, self._editor = beneath, save, Editor(limits.NOTE_CHARACTERS)
        for character in present:
            self._editor.press(character)

    @property
    def typing(self) -> bool:
        return True

    def keys(self) -> list[Key]:
        return [Key(["enter"], self._finish, "enter save the note"), Key(["escape"], self._give_up, "esc esc cancel")]

    def edit(self, name: str) -> None:
        self.tell("")
        self._editor.press(name)

    def _finish(self, name: str) -> None:
        self._save(self._editor.text.strip())
        self.close(name)

    def _give_up(self, name: str) -> None:
        if self._editor.lets_go(self.tell):
            self.close(name)

    def draw(self, width: int, height: int) -> list[Text]:
        bottom = [self._editor.draw("Your note:", width), *self.footer(width)]
        return [*self._beneath.draw(width, height)[: height - len(bottom)], *bottom]
