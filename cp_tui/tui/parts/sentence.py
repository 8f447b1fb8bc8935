"""The sentence, as prose with what it asks about in view."""

import unicodedata
from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from cp_tui.formats.base import Display
from cp_tui.text.display import glyph, printable
from cp_tui.text.query import Query
from cp_tui.tui.parts import passage
from cp_tui.tui.parts.drawing import wrap
from cp_tui.tui.parts.window import Window

_ASKED = Style(bold=True, color="cyan")
# Shares of the strongest weight. Each step differs in more than colour.
_SHADES = ((0.7, "bold reverse yellow"), (0.4, "bold underline yellow"), (0.2, ""), (0.0, "dim"))
_WIDEST = 110
_WORDS_DROPPED = 6


def _prose(query: Query, attention: Sequence[float] | None) -> Text:
    others = [weight for number, weight in enumerate(attention or ()) if number not in query.asked]
    strongest = max(others, default=0) or 1
    weights = dict(zip(query.spans, attention or (), strict=False))
    asked = {query.spans[token] for token in query.asked}
    text, position = Text(), 0
    for start, end in sorted({*weights, *asked}):
        text.append(printable(query.text[position:start]))
        word, position = printable(query.text[start:end]), end
        if (start, end) in asked:
            text.append("______" if query.masked else glyph(f"»{word}«", f">>{word}<<"), _ASKED)
        else:
            text.append(word, next(style for share, style in _SHADES if weights[start, end] >= share * strongest))
    text.append(printable(query.text[position:]))
    return Text.assemble(("A: ", "bold"), text, ("\nB: ", "bold"), printable(query.pair)) if query.pair else text


def _with_line_breaks(texts: Sequence[str]) -> Text:
    first, *pair = ("\n".join(map(printable, text.split("\n"))) for text in texts)
    return Text.assemble(("A: ", "bold"), first, ("\nB: ", "bold"), pair[0]) if pair else Text(first)


def _widest_cells(text: str) -> int:
    """Some terminals give a cell to every letter and vowel sign of a cluster that Rich counts as one or two."""
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _wrap_for_any_terminal(prose: Text, width: int) -> list[Text]:
    for narrower in range(width, 15, -4):
        lines = wrap(prose, narrower, indent=3)
        if prose.plain.isascii() or all(_widest_cells(line.plain.rstrip()) <= width for line in lines):
            break
    return lines


class SentenceView:
    def __init__(self, query: Query, display: Display) -> None:
        self._query, self._display = query, display
        self.window = Window()
        self.in_a_field = False  # where c would be typed
        self.has_passage = bool(query.context)

    def _text(self, attention: Sequence[float] | None) -> Text:
        lines, beside, _ = self._display
        text = _with_line_breaks(lines) if lines else _prose(self._query, attention)
        columns = (Text.assemble((f"{printable(name)}: ", "dim"), (printable(cell), "bold")) for name, cell in beside)
        return Text("\n").join([Text(glyph(" · ", " | ")).join(columns), Text(), text]) if beside else text

    def whole(self, width: int) -> list[Text]:
        prose, context = self._text(None), self._query.context
        return _wrap_for_any_terminal(
            passage.around(prose, context, passage.length(context)) if context else prose, min(width, _WIDEST)
        )

    def _in_passage(self, prose: Text, width: int, room: int) -> list[Text]:
        """The sentence with as much of its passage as fits."""
        context, hint = (
            self._query.context,
            Text(f"   ({'esc esc ' if self.in_a_field else ''}c shows the rest)", "dim"),
        )
        most = passage.length(context) if context else 0
        for words in range(most, 0, -_WORDS_DROPPED):
            assert context
            lines = _wrap_for_any_terminal(passage.around(prose, context, words), width)
            shortened = words < most
            if len(lines) + shortened <= room:
                return [*lines, hint] if shortened else lines
        lines = _wrap_for_any_terminal(prose, width)
        return [*lines, hint] if most and len(lines) < room else lines

    def draw(self, width: int, room: int, attention: Sequence[float] | None = None) -> list[Text]:
        """At most `room` lines, and as a rule the same number for every item, so the candidates below stay put."""
        lines = self._in_passage(self._text(attention), min(width, _WIDEST), room)
        if len(lines) <= room:
            height = min(room, max(9 if self._query.context else 7, len(lines) + 2))
            above = min(1, height - len(lines))
            return [Text()] * above + lines + [Text()] * (height - len(lines) - above)
        asked_line = next((n for n, line in enumerate(lines) if any(span.style == _ASKED for span in line.spans)), 0)
        return self.window.draw(lines, room, asked_line)
