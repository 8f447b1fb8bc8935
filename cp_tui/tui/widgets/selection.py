"""A selection of whole words in a text, which keys or the mouse move and stretch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from textual.content import Content
from textual.style import Style

from cp_tui.text.display import glyph
from cp_tui.text.tokens import Span
from cp_tui.tui.terminal.pointer import WORD
from cp_tui.tui.text import on_one_line, plain

_WORDS_IN_A_LINE = 12
SELECTED = "bold reverse $accent"


class Bracket(NamedTuple):
    start: int
    end: int
    name: str  # It follows the closing bracket.
    style: str


def _as_typed(text: str) -> str:
    """The space bar also stands for a line break or a space of another kind, which look the same on screen."""
    return on_one_line(text).casefold()


class Selection:
    def __init__(self, text: str, words: Sequence[Span]) -> None:
        self.text, self.words = text, words
        self.first = self.last = 0
        self.typed = ""  # the start of the word that is being jumped to
        self.end_moved_last = False  # That is the end to keep in view.
        self._jump_from = 0

    @property
    def span(self) -> Span:
        return self.words[self.first][0], self.words[self.last][1]

    def select(self, first: int, last: int | None = None) -> None:
        self.end_moved_last = first == self.first
        self.first = max(0, min(first, len(self.words) - 1))
        self.last = max(self.first, min(self.first if last is None else last, len(self.words) - 1))

    def cover(self, start: int, end: int) -> None:
        inside = [at for at, (first, last) in enumerate(self.words) if first < end and start < last]
        self.select(*inside[:1] or [0], *inside[-1:])

    def move(self, key: str) -> None:
        steps = {"left": -1, "up": -_WORDS_IN_A_LINE, "home": -len(self.words), "down": _WORDS_IN_A_LINE}
        self.select(self.last + 1 if key == "right" else self.first + steps.get(key, len(self.words)))

    def stretch(self, key: str) -> None:
        if key in "[]":
            self.select(min(self.last, self.first + (1 if key == "]" else -1)), self.last)
        else:
            self.select(self.first, self.last + (1 if key == ">" else -1))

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

    def marked_up(self, brackets: Sequence[Bracket], shown: bool = True) -> Content:
        """Brackets and arrows mark the spans, so that they read without colour and across lines."""
        text = on_one_line(self.text)
        (start, end), marks = self.span, []
        for first, last, name, style in brackets:
            marks += [(first, 3, plain("[", f"bold {style}")), (last, 0, plain(f"]{name}", f"bold {style}"))]
        if shown:
            marks += [(start, 2, plain(glyph("»", ">"), SELECTED)), (end, 1, plain(glyph("«", "<"), SELECTED))]
        marks_at = defaultdict(list)
        for place, _, mark in sorted(marks, key=lambda each: each[:2]):
            marks_at[place].append(mark)
        number_at = {first: number for number, (first, _) in enumerate(self.words)}
        parts, number = [], 0
        for first, last in pairwise(sorted({0, len(text), *number_at, *marks_at})):
            number = number_at.get(first, number)
            styles = [f"underline {each.style}" for each in brackets if each.start <= first < each.end]
            style = SELECTED if shown and start <= first < end else "".join(styles[:1])
            parts += [*marks_at[first], plain(text[first:last], style).stylize(_of_word(number))]
        return Content.assemble(*parts, *marks_at[len(text)])


@cache
def _of_word(number: int) -> Style:
    return Style.from_meta({WORD: number})
