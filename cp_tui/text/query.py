"""A sentence with the positions that a model is asked about."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

BLANK = "[BLANK]"
Span = tuple[int, int]

_BLANK_FORMS = re.compile(r"\[BLANK\]|\[MASK\]|_{3,}", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"\[\[([^\[\]\s]+)\]\]")
_TOKEN = re.compile(
    r"""\[BLANK\]
    | (?:Mrs?|Ms|Dr|St|Jr|Sr|Prof|Gen|Gov|Sen|Rev|Mt|vs|etc)\. | (?:[A-Za-z]\.){2,} | [A-HJ-Z]\.(?=\ [A-Z])
    | \$?\d+(?:[.,:/]\d+)+%? | \$?\w+(?:['-]\w+)*%? | -- | \S""",
    re.VERBOSE,
)
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_DOUBLED = {";", "?", "!"}
_NO_SPACE_BEFORE = {".", ",", ":", ";", "?", "!", ")", "]", "''", "'"}
_NO_SPACE_AFTER = {"(", "[", "``"}


@dataclass(frozen=True)
class Query:
    """Prose, its Brown-style tokens with their character spans, and the tokens asked about.

    A hidden word is not in here in any form, so no model can depend on it.
    """

    text: str
    tokens: tuple[str, ...]
    spans: tuple[Span, ...]
    asked: tuple[int, ...]

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], asked: Sequence[int], hide: bool) -> "Query":
        shown = [BLANK if hide and index in asked else token for index, token in enumerate(tokens)]
        text = ""
        spans: list[Span] = []
        for previous, token in pairwise(["(", *shown]):  # The bracket keeps a space from the start.
            if token in _DOUBLED and token == previous:
                spans.append(spans[-1])
                continue
            if token not in _NO_SPACE_BEFORE and previous not in _NO_SPACE_AFTER:
                text += " "
            written = '"' if token in ("``", "''") else token
            spans.append((len(text), len(text) + len(written)))
            text += written
        return cls(text, tuple(shown), tuple(spans), tuple(asked))

    @classmethod
    def from_text(cls, text: str) -> "Query":
        """Read a user's text. It asks about its blanks, or else the words written as [[word]]."""
        text = unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES)
        text = _BLANK_FORMS.sub(BLANK, " ".join(text.split()))
        highlighted: set[int] = set()
        if BLANK not in text:
            # Each earlier mark loses its four brackets.
            highlighted = {match.start() - 4 * rank for rank, match in enumerate(_HIGHLIGHT.finditer(text))}
            text = _HIGHLIGHT.sub(r"\1", text)
        matches = list(_TOKEN.finditer(text))
        return cls(
            text,
            tuple(_brown_token(match) for match in matches),
            tuple(match.span() for match in matches),
            tuple(i for i, match in enumerate(matches) if match[0] == BLANK or match.start() in highlighted),
        )

    @property
    def masked(self) -> bool:
        return bool(self.asked) and self.tokens[self.asked[0]] == BLANK

    def rewritten(self, words: Sequence[str]) -> str:
        """The text with `words` in place of the asked tokens."""
        text = self.text
        for token, word in reversed(list(zip(self.asked, words, strict=True))):
            start, end = self.spans[token]
            text = text[:start] + word + text[end:]
        return text

    @property
    def marked_text(self) -> str:
        """The text in the form that `from_text` reads."""
        if self.masked:
            return self.text
        return self.rewritten([f"[[{self.text[slice(*self.spans[token])]}]]" for token in self.asked])

    def asking(self, asked: Sequence[int]) -> "Query":
        return replace(self, asked=tuple(asked))

    def excerpt(self, first: int, end: int) -> "Query":
        offset = self.spans[first][0]
        return Query(
            self.text[offset : self.spans[end - 1][1]],
            self.tokens[first:end],
            tuple((start - offset, stop - offset) for start, stop in self.spans[first:end]),
            tuple(token - first for token in self.asked if first <= token < end),
        )


def _brown_token(match: re.Match[str]) -> str:
    if match[0] == '"':
        return "``" if match.start() == 0 or match.string[match.start() - 1] in " ([" else "''"
    return "--" if match[0] == "—" else match[0]


def is_word(token: str) -> bool:
    """Whether a token can be a blank. Brown writes Af for a formula."""
    return token.isalpha() and token != "Af"
