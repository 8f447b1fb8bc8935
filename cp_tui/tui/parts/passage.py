"""The text around an item's sentence."""

from rich.text import Text

from cp_tui.text.context import Context
from cp_tui.text.display import glyph, printable
from cp_tui.text.query import BLANK

ABOUT = "Dim text is what stands around the sentence. In it, [...] is a word that another item may ask about."


def length(context: Context) -> int:
    """In words."""
    return len(context.before.split()) + len(context.after.split())


def around(sentence: Text, context: Context, words: int) -> Text:
    """With the nearest `words` of the passage, two before the sentence for each one after it."""
    before, after = (printable(side.replace(BLANK, "[...]")).split() for side in (context.before, context.after))
    kept_before = min(len(before), max(words - len(after), words * 2 // 3))
    start, end = " ".join(before[len(before) - kept_before :]), " ".join(after[: words - kept_before])
    more = glyph("…", "...")
    start = f"{more}{start}" if start and (kept_before < len(before) or not start.lstrip('"')[:1].isupper()) else start
    end = f"{end}{more}" if end and (words - kept_before < len(after) or end.rstrip('"')[-1:] not in ".!?") else end
    return Text.assemble((start and f"{start} ", "dim"), sentence, (end and f" {end}", "dim"))
