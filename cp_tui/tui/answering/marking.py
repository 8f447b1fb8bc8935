"""A selection of whole words in a text, which the keyboard moves and stretches."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from cp_tui.text.display import glyph, printable
from cp_tui.text.tokens import Span
from cp_tui.tui.parts.drawing import wrap
from cp_tui.tui.parts.window import Window

_WIDEST, _WORDS_IN_A_LINE = 110, 12
_SELECTED = "bold reverse"
Bracket = tuple[int, int, str]  # a start, an end, and what follows the closing bracket


def _as_typed(text: str) -> str:
    """The space bar also stands for a line break or a space of another kind, which look the same on screen."""
    return "".join(" " if character.isspace() else character for character in text).casefold()


class Selection:
    def __init__(self, text: str, words: Sequence[Span]) -> None:
        self.text, self.words = text, words
        self.first = self.last = 0
        self.typed = ""  # the start of the word that is being jumped to
        self.window = Window()
        self._jump_from = 0

    @property
    def span(self) -> Span:
        return self.words[self.first][0], self.words[self.last][1]

    def select(self, first: int, last: int | None = None) -> None:
        self.first = max(0, min(first, len(self.words) - 1))
        self.last = max(self.first, min(self.first if last is None else last, len(self.words) - 1))
        self.window.follow()

    def cover(self, start: int, end: int) -> None:
        inside = [at for at, (first, last) in enumerate(self.words) if first < end and start < last]
        self.select(*inside[:1] or [0], *inside[-1:])

    def move(self, key: str) -> None:
        steps = {"left": -1, "up": -_WORDS_IN_A_LINE, "home": -len(self.words), "down": _WORDS_IN_A_LINE}
        self.select(self.last + 1 if key == "right" else self.first + steps.get(key, len(self.words)))

    def stretch(self, key: str) -> None:
        """The comma and the full stop are the same keys as < and >, without Shift."""
        if key in "[]":
            self.select(min(self.last, self.first + (1 if key == "]" else -1)), self.last)
        else:
            self.select(self.first, self.last + (1 if key in ">." else -1))

    def next_among(self, wanted: Iterable[int], backwards: bool = False) -> None:
        """Go to the nearest of these words in that direction, or round to the other end."""
        places = sorted(wanted, reverse=backwards)
        ahead = [at for at in places if (at < self.first if backwards else at > self.last)]
        self.select((ahead or places or [self.first])[0])

    def begin_a_jump(self) -> None:
        self.typed, self._jump_from = "", self.first

    def jump(self, typed: str, onwards: bool = False) -> bool:
        """Select the next word that starts so, and return whether there is one. The text may run on past the word."""
        self._jump_from, count = self.first + 1 if onwards else self._jump_from, len(self.words)
        for at in (*range(self._jump_from, count), *range(min(self._jump_from, count))):
            start = self.words[at][0]
            if _as_typed(self.text[start : start + len(typed)]) == _as_typed(typed):
                self.typed = typed
                self.cover(start, start + max(1, len(typed)))
                return True
        return False

    def draw(self, brackets: Sequence[Bracket], width: int, room: int, shown: bool = True) -> list[Text]:
        """Brackets and arrows mark the spans, so that they read without colour and across lines."""
        (start, end), line, position = self.span, Text(), 0
        marks = [(first, 3, Text("[", "bold cyan")) for first, _, _ in brackets]
        marks += [(last, 0, Text(f"]{printable(name)}", "bold cyan")) for _, last, name in brackets]
        if shown:
            marks += [(start, 2, Text(glyph("»", ">"), _SELECTED)), (end, 1, Text(glyph("«", "<"), _SELECTED))]
        for place, _, mark in [*sorted(marks, key=lambda each: each[:2]), (len(self.text), 0, Text())]:
            is_marked = any(first <= position < last for first, last, _ in brackets)
            unselected = "underline" if is_marked else ""
            style = _SELECTED if shown and start <= position < end else unselected
            line.append(printable("".join(" " if it.isspace() else it for it in self.text[position:place])), style)
            line.append(mark)
            position = place
        lines = wrap(line, min(width, _WIDEST), indent=3)
        chosen = (at for at, each in enumerate(lines) if any(span.style == _SELECTED for span in each.spans))
        return self.window.draw(lines, room, next(chosen, 0))
