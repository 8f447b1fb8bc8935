"""Text for widgets. It always goes in as `Content`, so a user's brackets are never markup."""

import re
from functools import lru_cache

from textual.content import Content

from cp_tui.text.display import glyph, printable

BLANK_LINE = Content("")
WIDEST = 110  # Longer lines are hard to read.
_COMMAND = re.compile(r"`[^`]+`")


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def fit(text: Content, width: int) -> Content:
    """Pad or shorten to exactly `width` cells."""
    return text.truncate(max(1, width), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """The left part gives way if the two do not fit."""
    return Content.assemble(fit(left, width - right.cell_length - 1), " ", right)


def wrapped(text: Content, width: int, indent: int = 0) -> list[Content]:
    lines = text.wrap(max(10, width - indent)) or [BLANK_LINE]
    return [line.pad_left(indent) for line in lines]


def hanging(start: Content, text: Content, width: int) -> list[Content]:
    """The text follows `start`, and its later lines begin under its first."""
    first, *others = wrapped(text, width - start.cell_length)
    return [start + first, *(line.pad_left(start.cell_length) for line in others)]


def with_commands_marked(text: str, style: str = "") -> Content:
    return plain(text, style).highlight_regex(_COMMAND, style="$primary")


@lru_cache(maxsize=16)
def paragraphs(source: str, width: int) -> tuple[Content, ...]:
    """Wrap plain text. A line that starts with "# " is a heading."""
    lines = []
    for line in source.expandtabs(4).splitlines():
        text = plain(line[2:], "bold $primary") if line.startswith("# ") else with_commands_marked(line)
        lines += wrapped(text, min(width, WIDEST))
    return tuple(lines)


def on_one_line(text: str) -> str:
    return "".join(" " if character.isspace() else character for character in text)


def bar(share: float, cells: int) -> str:
    """It is `cells` wide, and even the least share leaves a trace."""
    whole, eighths = divmod(max(1, round(share * cells * 8)), 8)
    return glyph("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), "#" * round(share * cells) or ".").ljust(cells)


def chance(probability: float) -> str:
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"
