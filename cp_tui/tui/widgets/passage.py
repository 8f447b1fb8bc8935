"""An item's text as prose, with what it asks about in view and as much of its passage as fits."""

import unicodedata
from bisect import bisect
from collections.abc import Sequence

from textual.content import Content

from cp_tui.formats.base import Display
from cp_tui.text.context import Context
from cp_tui.text.display import glyph, printable
from cp_tui.text.query import BLANK, Query
from cp_tui.tui.text import BLANK_LINE, WIDEST, plain, wrapped

ABOUT = "Dim text is what stands around the sentence. In it, [...] is a word that another item may ask about."
ASKED = "bold $accent"
# Shares of the strongest weight. Each step differs in more than colour.
_SHADES = ((0.7, "bold reverse $primary"), (0.4, "bold underline $primary"), (0.2, ""), (0.0, "dim"))
_NEW_LINE = Content("\n")


def _prose(query: Query, attention: Sequence[float] | None) -> Content:
    others = [weight for number, weight in enumerate(attention or ()) if number not in query.asked]
    strongest = max(others, default=0) or 1
    weights = dict(zip(query.spans, attention or (), strict=False))
    asked = {query.spans[token] for token in query.asked}
    parts, position = [], 0
    for start, end in sorted({*weights, *asked}):
        parts.append(plain(query.text[position:start]))
        word, position = query.text[start:end], end
        if (start, end) in asked:
            parts.append(plain("______" if query.masked else glyph(f"»{word}«", f">>{word}<<"), ASKED))
        else:
            shade = next(style for share, style in _SHADES if weights[start, end] >= share * strongest)
            parts.append(plain(word, shade))
    return Content.assemble(*parts, plain(query.text[position:]))


def text_of(query: Query, display: Display, attention: Sequence[float] | None = None) -> Content:
    """With its line breaks and any second text."""
    if display.lines:
        first, *second = (_NEW_LINE.join(map(plain, text.split("\n"))) for text in display.lines)
    else:
        first, second = _prose(query, attention), [plain(query.pair)] if query.pair else []
    if not second:
        return first
    return Content.assemble(("A: ", "bold $primary"), first, "\n", ("B: ", "bold $primary"), *second)


def lines_above(display: Display, width: int) -> list[Content]:
    """The other columns of a row, or the notes in a review."""
    if not display.beside:
        return []
    columns = (plain(f"{name}: ", "dim") + plain(cell, "bold") for name, cell in display.beside)
    return [*for_any_terminal(Content(glyph(" · ", " | ")).join(columns), width), BLANK_LINE]


def _sides(context: Context) -> list[list[str]]:
    return [printable(side.replace(BLANK, "[...]")).split() for side in (context.before, context.after)]


def _around(sentence: Content, before: list[str], after: list[str], words: int) -> Content:
    """With the nearest `words` of the passage, two before the sentence for each one after it."""
    kept_before = min(len(before), max(words - len(after), words * 2 // 3))
    start, end = " ".join(before[len(before) - kept_before :]), " ".join(after[: words - kept_before])
    more = glyph("…", "...")
    if start and (kept_before < len(before) or not start.lstrip('"')[:1].isupper()):
        start = f"{more}{start.lstrip('.,;:!? ')}"
    if end and (words - kept_before < len(after) or end.rstrip('"')[-1:] not in ".!?"):
        end = f"{end}{more}"
    return Content.assemble((start and f"{start} ", "dim"), sentence, (end and f" {end}", "dim"))


def _widest_cells(text: str) -> int:
    """Some terminals give a cell to every letter and vowel sign of a cluster that Textual counts as one or two."""
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def for_any_terminal(text: Content, width: int) -> list[Content]:
    width = min(width, WIDEST)
    lines = wrapped(text, width)
    for narrower in range(width - 4, 15, -4):
        if all(line.plain.isascii() or _widest_cells(line.plain.rstrip()) <= width for line in lines):
            break
        lines = wrapped(text, narrower)
    return lines


def in_its_passage(
    sentence: Content, context: Context | None, width: int, room: int | None
) -> tuple[list[Content], bool]:
    """The lines, and whether some of the passage had to be left out to keep them within `room`."""
    if not context:
        return for_any_terminal(sentence, width), False
    before, after = _sides(context)
    every_word = len(before) + len(after)
    words = every_word
    if room is not None:
        # Wrapping leaves a few cells of each line empty, so the count starts from a number that nearly fits.
        cells = room * (min(width, WIDEST) - 3)
        words = bisect(range(1, every_word + 1), cells, key=lambda count: len(_around(sentence, before, after, count)))
    lines = for_any_terminal(_around(sentence, before, after, words), width)
    while room is not None and words and len(lines) > room:
        words = max(0, words - 3)
        lines = for_any_terminal(_around(sentence, before, after, words), width)
    return lines, words < every_word


def line_with(lines: Sequence[Content], style: str, last: bool = False) -> int:
    """The number of the first line that has this style, or of the last."""
    numbers = [number for number, line in enumerate(lines) if any(span.style == style for span in line.spans)]
    return numbers[-1 if last else 0] if numbers else 0
