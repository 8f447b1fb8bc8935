"""One line of typing. The app passes it each key, so that no text waits in a queue while the item changes."""

from collections.abc import Callable

from rich.highlighter import Highlighter
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input, Label

from cp_tui.errors import CpTuiError
from cp_tui.text.display import printable
from cp_tui.tui.text import plain

_EDITS = {
    binding.key: binding.action
    for binding in Binding.make_bindings(Input.BINDINGS)
    if binding.action.startswith(("cursor_", "delete_", "home", "end")) and "shift" not in binding.key
}


class _Harmless(Highlighter):
    """A pasted control character is shown as a question mark, and is not obeyed."""

    def highlight(self, text: Text) -> None:
        text.plain = "".join(each if printable(each) == each else "?" for each in text.plain)


class Field(Input, inherit_bindings=False):
    def __init__(self, most: int) -> None:
        super().__init__(highlighter=_Harmless(), select_on_focus=False)
        self.cursor_blink = False
        self._most = most
        self._asked_twice = ""  # the key that was pressed last, if it needs a second press

    def reset(self, text: str = "") -> None:
        self._asked_twice = ""
        if text or self.value:
            self.value = text
            self.cursor_position = len(text)

    def is_second_press(self, key: str) -> bool:
        """Whether this key was also the last one pressed, with no typing in between."""
        again, self._asked_twice = self._asked_twice == key, key
        return again

    def lets_go(self, tell: Callable[[str], None]) -> bool:
        """Whether an Escape leaves the field. One can be line noise, after which letters would be commands."""
        if self.is_second_press("escape"):
            tell("")
            self.reset()
            return True
        effect = "discards the text" if self.value.strip() else "frees the other keys"
        tell(f"You are still typing. Another Escape {effect}.")
        return False

    async def press(self, key: str) -> None:
        self._asked_twice = ""
        if key in _EDITS:
            await self.run_action(_EDITS[key])
        elif len(key) == 1:
            if len(self.value) >= self._most:
                raise CpTuiError(f"The limit is {self._most:,} characters.")
            self.insert_text_at_cursor(key)


class FieldRow(Horizontal):
    """A field after its prompt."""

    def __init__(self, prompt: str, most: int) -> None:
        super().__init__()
        self._prompt, self.field = prompt, Field(most)

    def compose(self) -> ComposeResult:
        yield Label(plain(self._prompt))
        yield self.field
