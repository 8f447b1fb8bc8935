"""Lines that hold Hebrew, Arabic or another right-to-left script.

A terminal that reorders takes a whole line for one sentence, so it mixes up the line's columns. By default the columns
are fenced off from each other. With CP_TUI_RTL=reorder each is put into visual order here instead.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from cp_tui.errors import CpTuiError
from cp_tui.text.display import glyph

_SCRIPTS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RIGHT_TO_LEFT = re.compile(f"[{_SCRIPTS}]")
_WITHIN_A_FRAME = re.compile("[^\u2500-\u257f]+")
_CANDIDATE = re.compile(r"[ >]\d (\[[ x]\] )?|>  ")
_CAPTION = re.compile(r" *(> |[A-Z][a-z ]*: )?")  # This is a list's cursor, or words such as "Find a label: ".
_LATIN_BRACKETS = re.compile(rf"[A-Za-z][^{_SCRIPTS}()\[\]]*[(\[][^{_SCRIPTS}()\[\]]*[)\]]")
# The empty Braille pattern looks like a space and fills one cell, but counts as a left-to-right letter.
_FENCE = "\u2800"
STOP_REORDERING, RESUME_REORDERING = "\x1b[8l", "\x1b[8h"  # This is ECMA-48's bidirectional support mode.
Placed = list[tuple[str, int]]  # the characters from left to right, each with its place in the text


def is_reordering() -> bool:
    setting = os.environ.get("CP_TUI_RTL") or "terminal"
    if setting not in ("terminal", "reorder"):
        raise CpTuiError(f"CP_TUI_RTL is '{setting}'.", "Set it to terminal or reorder.")
    return setting == "reorder"


class RightToLeft(LineFilter):
    def __init__(self) -> None:
        super().__init__()
        self._is_reordering = is_reordering()

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """The line keeps its width, and each character its style."""
        if all(segment.text.isascii() or not _RIGHT_TO_LEFT.search(segment.text) for segment in segments):
            return segments
        line = "".join(segment.text for segment in segments)
        styles = [segment.style for segment in segments for _ in segment.text]
        placed = _reordered(line) if self._is_reordering else _fenced(line)
        runs = groupby(placed, key=lambda each: styles[each[1]])
        return [Segment("".join(character for character, _ in run), style) for style, run in runs]


def _columns(line: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each column that holds right-to-left text."""
    for part in _WITHIN_A_FRAME.finditer(line):
        candidate = _CANDIDATE.match(line, *part.span())
        lead = candidate or _CAPTION.match(line, *part.span())
        assert lead
        spaces = 1 if candidate else 2  # Prose may have two spaces after a full stop.
        for column in re.compile(f"[^ ]+( {{1,{spaces}}}[^ ]+)*").finditer(line, lead.end(), part.end()):
            if _RIGHT_TO_LEFT.search(column[0]):
                yield column.span()


def _fenced(line: str) -> Placed:
    placed = [(character, source) for source, character in enumerate(line)]
    for _, end in _columns(line):
        if line[end : end + 1] == " ":
            placed[end] = (glyph(_FENCE, " "), end)
    return placed


def _reordered(line: str) -> Placed:
    placed = [(character, source) for source, character in enumerate(line)]
    for start, end in _columns(line):
        in_order = _visual_order(_joined(line[start:end]))
        placed[start:end] = [(character, start + source) for character, source in in_order]
    return placed


@cache
def _reshaper() -> Callable[[str], str]:
    from arabic_reshaper import ArabicReshaper

    return ArabicReshaper({"delete_harakat": False, "support_ligatures": False, "support_zwj": False}).reshape


def _joined(text: str) -> str:
    """Gives Arabic letters their joined forms, one character for one, so that columns and styles stay in place."""
    joined = _reshaper()(text)
    return joined if len(joined) == len(text) else text


def _direction(text: str) -> str:
    """Most words decide, and not the first, because a wrapped line may well start with a foreign word."""
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return "R" if 2 * sum(bool(_RIGHT_TO_LEFT.search(word)) for word in words) >= len(words) else "L"


def _visual_order(text: str) -> Placed:
    """Vowel marks still follow their letters.

    The library's `get_display` does not say where each character went, so its steps are run here.
    """
    import regex
    from bidi import algorithm

    clusters = [cluster.span() for cluster in regex.finditer(r"\X", text)]
    # The library drops or rejects invisible and unassigned characters, so a neutral one stands in for them.
    bases = "".join("?" if unicodedata.category(text[start])[0] == "C" else text[start] for start, _ in clusters)
    direction = _direction(text)
    storage = algorithm.get_empty_storage() | {"base_dir": direction, "base_level": "LR".index(direction)}
    algorithm.get_embedding_levels(bases, storage)
    for entry, cluster in zip(storage["chars"], clusters, strict=True):
        entry["cluster"] = cluster
    for pair in _LATIN_BRACKETS.finditer(bases):  # The library lacks the rule that keeps a pair of brackets together.
        storage["chars"][pair.end() - 1]["type"] = "L"
    for step in (
        algorithm.explicit_embed_and_overrides,
        algorithm.resolve_weak_types,
        algorithm.resolve_neutral_types,
        algorithm.resolve_implicit_levels,
        algorithm.reorder_resolved_levels,
    ):
        step(storage, False)
    return [
        (algorithm.MIRRORED.get(text[source], text[source]) if entry["level"] % 2 else text[source], source)
        for entry in storage["chars"]
        for source in range(*entry["cluster"])
    ]
