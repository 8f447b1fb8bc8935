"""One line of typing."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.tui.parts.drawing import abridged, fit
from cp_tui.tui.parts.keys import NOT_UTF8


class Editor:
    def __init__(self, most: int) -> None:
        self.text = ""
        self._caret = 0
        self._most = most
        self._asked_twice = ""  # the key that was pressed last, if it needs a second press

    def clear(self) -> None:
        self.text, self._caret, self._asked_twice = "", 0, ""

    def is_second_press(self, key: str) -> bool:
        """Whether this key was also the last one pressed, with no typing in between."""
        again, self._asked_twice = self._asked_twice == key, key
        return again

    def lets_go(self, tell: Callable[[str], None]) -> bool:
        """Whether an Escape leaves the field. One can be line noise, after which letters would be commands."""
        leaves = self.is_second_press("escape")
        effect = "discards the text" if self.text.strip() else "frees the other keys"
        tell("" if leaves else f"You are still typing. Another Escape {effect}.")
        if leaves:
            self.clear()
        return leaves

    def press(self, key: str) -> None:
        self._asked_twice = ""
        before, after = self.text[: self._caret], self.text[self._caret :]
        if len(key) == 1 and len(self.text) >= self._most:
            raise CpTuiError(f"The limit is {self._most:,} characters.")
        edits = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", self.text),
            "end": (self.text, ""),
            "ctrl+u": ("", after),
            "ctrl+w": ("".join(before.rstrip().rpartition(" ")[:2]), after),
        }
        before, after = (before + key, after) if len(key) == 1 else edits.get(key, (before, after))
        self.text, self._caret = before + after, len(before)

    def draw(self, prompt: str, width: int) -> Text:
        before, after = (
            printable(self.text[: self._caret])[-width:],
            printable(self.text[self._caret :]) or " ",
        )
        while before and cell_len(prompt + before) > width - 4:
            before = before[1:]
        return Text.assemble((f" {prompt} ", "bold"), before, (after[0], "reverse"), after[1:])


class AnswerEditor(Editor):
    """An answer for a task. Closed labels complete from their names and descriptions."""

    def __init__(self, task: Task, most: int) -> None:
        super().__init__(limits.ANSWER_CHARACTERS)
        self._task, self._most_completions = task, most
        self._choice = 0

    def _completions(self) -> list[str]:
        return self._task.labels.matching(self.text)[: self._most_completions]

    def press(self, key: str) -> None:
        step = {"down": 1, "tab": 1, "up": -1}.get(key)
        super().press(key)
        self._choice = (self._choice + step) % max(1, len(self._completions())) if step else 0

    @property
    def meant(self) -> str:
        """The completion that Enter would take, if any."""
        return "".join(self._completions()[self._choice :][:1])

    def answers(self) -> list[str]:
        """The labels typed, which are none for an empty line."""
        if NOT_UTF8 in self.text:
            raise CpTuiError(f"Your terminal did not send the letter at {NOT_UTF8} as UTF-8.", "Delete it, or respell.")
        return self._task.labels.choose(self.text, self._choice) if self.text.strip() else []

    def completions(self, width: int) -> list[Text]:
        lines = []
        for number, label in enumerate(self._completions()):
            start, style = (" > ", "reverse") if number == self._choice else ("   ", "")
            lines.append(fit(Text.assemble(start, label_text(self._task, label, width - 6), style=style), width - 1))
        return lines


def label_text(task: Task, label: str, room: int = limits.LABEL_CHARACTERS, aligned: int = 0) -> Text:
    """A label's name within `room`, and any description. In a list, names are `aligned` to one width."""
    name, explanation = printable(task.labels.name_of(label)), printable(task.labels.explain(label))
    name = abridged(name, room) if task.labels.closed else name
    return (
        Text.assemble((f"{name:<{aligned}}  " if aligned else f"{name}: ", "bold"), explanation)
        if explanation
        else Text(name)
    )
