"""A lab's guidelines, drawn as Markdown."""

from functools import lru_cache

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text
from textual.content import Content

from cp_tui.text.display import printable, unicode_terminal
from cp_tui.tui.text import WIDEST


@lru_cache(maxsize=4)
def lines_of(source: str, width: int) -> list[Content]:
    """Angle brackets stay text and each line break is kept, so plain guidelines read as they were written."""
    safe = "\n".join(map(printable, source.expandtabs(4).splitlines()))
    document = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    document.parsed = MarkdownIt("commonmark", {"html": False}).disable("entity").enable("table").parse(safe)
    for token in (child for each in document.parsed for child in each.children or ()):
        token.type = "hardbreak" if token.type == "softbreak" else token.type
    console = Console(width=min(width, WIDEST), color_system=None)
    options = console.options.copy()
    options.encoding = "utf-8" if unicode_terminal() else "ascii"
    drawn = console.render_lines(document, options, pad=False)
    lines = (Text.assemble(*((part.text, part.style or "") for part in line)) for line in drawn)
    return [Content.from_rich_text(line, console) for line in lines]
