"""The introduction and the help."""

from rich.text import Text

from cp_tui.screens import passage
from cp_tui.screens.drawing import paragraphs
from cp_tui.screens.keys import Key, help_text
from cp_tui.screens.page import Page, Reader
from cp_tui.screens.sentence import SentenceView
from cp_tui.study.settings import Settings
from cp_tui.study.sitting import Sitting

_MODES = {
    "mark": "Digits tick rows and Enter saves. Press n if none fits, or t to type your own.",
    "first": "Read from the top, and press the digit of the first row that fits. That saves at once. "
    "Press n if none fits.",
    "blind": "First type the answer that you would give, and press Enter twice. Only then do the candidates appear: "
    "digits tick them, and Enter saves.",
}
_SETS = """\
# What a set is
Each model offers a set of answers, sized to keep the promise in the top right corner. "in" and "out" show \
whether a row is in it. Go by your own reading: your judgments are what make the sets useful."""
_ABOUT_KEYS = """\
After r, a change to that item is kept but no longer counts. Attention is a hint about where the model \
looked, not an explanation of its answer. Using r, v or a is recorded with the item."""


def _instruction(sitting: Sitting) -> str:
    parts = [f"# What to judge\n{sitting.task.instructions}", _MODES[sitting.mode]]
    parts[0] += f"\n{passage.ABOUT}" if sitting.task.takes_context and sitting.settings.context else ""
    return "\n\n".join(parts if sitting.settings.hide_models else [*parts, _SETS])


def guidelines_of(settings: Settings) -> list[str]:
    return [f"# Your lab's guidelines\n{settings.guidelines}"] if settings.guidelines else []


def introduction(sitting: Sitting) -> Page:
    return Introduction(_instruction(sitting), sitting.settings)


def help_page(sitting: Sitting, keys: list[Key]) -> Page:
    parts = [*guidelines_of(sitting.settings), f"# Keys\n{help_text(keys)}", _ABOUT_KEYS, _instruction(sitting)]
    return Help("\n\n".join(parts))


class Introduction(Reader):
    title = "Welcome to cp-tui"

    def __init__(self, text: str, settings: Settings) -> None:
        self._text = text
        guidelines = " It also shows your lab's guidelines." if settings.guidelines else ""
        self.tell(f"Press ? at any time for help.{guidelines}")

    def body(self, width: int) -> list[Text]:
        return [Text(), *paragraphs(self._text, width)]

    def keys(self) -> list[Key]:
        return [Key(["enter"], self.close, "enter start"), Key(["q"], self.quit, "q quit"), self.scroll_keys()]


class Help(Reader):
    title = "Help"

    def __init__(self, text: str) -> None:
        self._text = text

    def keys(self) -> list[Key]:
        return [
            Key(["enter", "escape", "q", "?"], self.close, "enter close"),
            Key([" "], self.scroll),
            self.scroll_keys(),
        ]

    def body(self, width: int) -> list[Text]:
        return paragraphs(self._text, width)


class PassagePage(Reader):
    title = "The sentence in its passage"

    def __init__(self, sentence: SentenceView) -> None:
        self._sentence = sentence

    def keys(self) -> list[Key]:
        return [Key(["c", "enter", "escape", "q"], self.close, "c close"), self.scroll_keys()]

    def body(self, width: int) -> list[Text]:
        return [Text(), *self._sentence.whole(width), Text(), *paragraphs(passage.ABOUT, width)]
