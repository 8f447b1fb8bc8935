"""An item's own options, each wrapped in full."""

from collections.abc import Callable, Sequence

from rich.text import Text

from cp_tui.text.display import printable
from cp_tui.tui.parts.drawing import fit, wrap

WIDEST = 110


def draw(texts: Sequence[str], start: Callable[[int], Text], end: Callable[[int], Text], width: int) -> list[Text]:
    """An option's `end` stands at the right of its last line, or of one more where that is full."""
    width, found = min(width, WIDEST), []
    for number, text in enumerate(texts):
        first, last = start(number), end(number)
        wrapped = wrap(Text(printable(text)), width - first.cell_len - 1, indent=0)
        lines = [(Text(" " * first.cell_len) if place else first) + line for place, line in enumerate(wrapped)]
        lines[-1].rstrip()
        # Terminals differ on the width of other scripts, so nothing stands to their right.
        if last and (lines[-1].cell_len + last.cell_len + 2 > width or not text.isascii()):
            lines.append(Text())
        found += [*lines[:-1], fit(lines[-1], width - last.cell_len) + last if last else lines[-1]]
    return found
