"""Small pieces that every page draws with. Text goes in as Text, so brackets are never markup."""

from rich.console import Console
from rich.text import Text

from cp_tui.text.display import glyph, printable

_MEASURE = Console(width=10_000, color_system=None)


def wrap(text: Text, width: int, indent: int = 2) -> list[Text]:
    return [Text(" " * indent) + line for line in text.wrap(_MEASURE, max(10, width - 2 * indent))]


def paragraphs(source: str, width: int) -> list[Text]:
    """Wrap plain text. A line that starts with "# " is a heading."""
    lines = []
    for line in map(printable, source.expandtabs(4).splitlines()):
        lines += wrap(Text(line[2:], "bold") if line.startswith("# ") else Text(line), min(width, 100))
    return lines


def notice(message: str, failed: bool) -> Text:
    return Text(printable(" ".join(message.split("\n"))), "bold red" if failed else "")


def fit(text: Text, width: int) -> Text:
    """Pad or shorten to exactly `width` cells."""
    fitted = text.copy()
    if fitted.cell_len > width:
        fitted.truncate(max(0, width - 1), overflow="crop")
        fitted.append(glyph("…", "~"))
    fitted.truncate(width, overflow="crop", pad=True)
    return fitted


def abridged(name: str, room: int) -> str:
    """Long labels often differ only at their ends."""
    return name if len(name) <= room else f"{name[: room // 3]}{glyph('…', '~')}{name[room // 3 + 1 - room :]}"


def spread(left: str, right: str, width: int, style: str) -> Text:
    end = Text(f" {printable(right)} ")
    return Text.assemble(fit(Text(f" {printable(left)}"), max(0, width - end.cell_len)), end, style=style)


def bar(share: float, cells: int) -> str:
    whole, eighths = divmod(max(1, round(share * cells * 8)), 8)
    return glyph("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), "#" * round(share * cells) or ".")


def probability(value: float) -> str:
    if value >= 0.995:
        return "1.0"
    return f"{value:.2f}".removeprefix("0") if value >= 0.005 else "<.01"
