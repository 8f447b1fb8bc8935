"""Dividing prose into tokens as Brown does: contractions, hyphenated words and abbreviations stay whole."""

from collections.abc import Iterator

Span = tuple[int, int]

_ABBREVIATIONS = (
    "Mrs?|Ms|Dr|St|Jr|Sr|Prof|Gen|Gov|Sen|Rep|Rev|Mt|Capt|Col|Lt|Sgt|Maj|Inc|Ltd|Co|Corp|Bros|Dept|Ave|Blvd|"
    r"Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|etc|approx|cf|viz|(?<=\bet\ )al|(?:No|Fig|Vol|pp?)(?=\.\ \d)"
)
_TOKEN = rf"""(?x)
      (?:https?://|www\.)[^\s"<>\[\]]*[\w/] | \w[\w.+-]{{0,63}}@\w[\w-]*(?:\.\w[\w-]*)+
    | (?:{_ABBREVIATIONS})\. | (?:[A-Z][a-z]\.)?(?:[A-Za-z]\.){{2,}} | [A-Z][a-z]\.[A-Z]\. | [A-HJ-Z]\.(?=\ [A-Z])
    | \$?\d+(?:[.,:/]\d+)+%?
    | \$?[\w\p{{N}}]+(?:['’-][\w\p{{N}}]+)*(?:%|(?<=\ws)'(?<!(?:^|[\s("])'[^']{{0,200}}'))?
    | -- | (?=\S)\X"""


def spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    import regex  # Unlike re, it keeps combining marks in a word. Importing it late speeds the screen's start.

    return (match.span() for match in regex.finditer(_TOKEN, text, pos=start, endpos=end))
