"""Taking out of a user's text what no reader would see."""

import html
import re
import unicodedata

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|span)(?: [^<>]{0,200})?>|(?P<break><(?:br ?/?|/?p)>)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,7}|#x[0-9a-fA-F]{2,6});")
# The soft hyphen, direction marks and spaces of no width. Joiners stay, since spelling needs them.
_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def _without_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_markup(text: str) -> str:
    """Removes the simple HTML that survey programs leave in a text."""
    return _without_entities(_MARKUP.sub(lambda tag: "\n" if tag["break"] else "", text))


def tidy(text: str) -> str:
    """Returns the text with single spaces and composed accents, HTML entities decoded and invisible codes removed."""
    text = _without_entities(_COLOUR_CODES.sub("", text))
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text)).split())


def tidy_lines(text: str) -> str:
    """The same, but it keeps the line breaks, with at most one empty line in a row."""
    return re.sub("\n{3,}", "\n\n", "\n".join(map(tidy, text.splitlines()))).strip()
