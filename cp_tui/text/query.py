"""A sentence with the positions that a model is asked about."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

BLANK = "[BLANK]"
Span = tuple[int, int]

_BLANK_FORMS = re.compile(r"\[BLANK\]|\[MASK\]|_{3,}", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"\[\[([^\[\]\s]+)\]\]")
_TOKEN = r"""(?x) \[BLANK\]
    | (?:https?://|www\.)[^\s"<>\[\]]*[\w/] | \w[\w.+-]{0,63}@\w[\w-]*(?:\.\w[\w-]*)+
    | (?:Mrs?|Ms|Dr|St|Jr|Sr|Prof|Gen|Gov|Sen|Rev|Mt|vs|etc)\. | (?:[A-Za-z]\.){2,} | [A-HJ-Z]\.(?=\ [A-Z])
    | \$?\d+(?:[.,:/]\d+)+%? | \$?[\w\p{N}]+(?:['’-][\w\p{N}]+)*%? | -- | (?=\S)\X"""
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_WINDOW_TOKENS = 100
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
        matches = list(_token_pattern().finditer(text))
        return cls(
            text,
            tuple(_brown_token(text, match.span()) for match in matches),
            tuple(match.span() for match in matches),
            tuple(i for i, match in enumerate(matches) if match[0] == BLANK or match.start() in highlighted),
        )

    @classmethod
    def from_prose(cls, text: str) -> "Query":
        """Text in which nothing is a mark. Its spaces must be single."""
        return cls._plain(text, [match.span() for match in _token_pattern().finditer(text)])

    @classmethod
    def from_words(cls, words: Sequence[str], spaces: Sequence[bool] | None = None) -> "Query":
        """Words that are already divided, with or without a space after each but the last."""
        text, spans = "", []
        for number, word in enumerate(words):
            if number and (spaces is None or spaces[number - 1]):
                text += " "
            spans.append((len(text), len(text) + len(word)))
            text += word
        return cls._plain(text, spans)

    @classmethod
    def _plain(cls, text: str, spans: Sequence[Span]) -> "Query":
        straight = text.translate(_STRAIGHT_QUOTES).replace(BLANK, BLANK.lower())
        return cls(text, tuple(_brown_token(straight, span) for span in spans), tuple(spans), ())

    @property
    def words(self) -> list[str]:
        """The tokens as they are written."""
        return [self.text[start:end] for start, end in self.spans]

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

    def in_windows(self) -> list["Query"]:
        """Asking about every token, in parts that are short enough for any model."""
        whole, count = self.asking(range(len(self.tokens))), len(self.tokens)
        parts = -(-count // _WINDOW_TOKENS)
        return [whole.excerpt(count * part // parts, count * (part + 1) // parts) for part in range(parts)]

    def excerpt(self, first: int, end: int) -> "Query":
        offset = self.spans[first][0]
        return Query(
            self.text[offset : self.spans[end - 1][1]],
            self.tokens[first:end],
            tuple((start - offset, stop - offset) for start, stop in self.spans[first:end]),
            tuple(token - first for token in self.asked if first <= token < end),
        )


@functools.cache
def _token_pattern() -> Any:
    import regex  # For it a letter's combining marks are part of the word. The screen starts without it.

    return regex.compile(_TOKEN)


def _brown_token(text: str, span: Span) -> str:
    start, written = span[0], text[slice(*span)]
    if written == '"':
        return "``" if start == 0 or text[start - 1] in " ([" else "''"
    return "--" if written == "—" else written


def is_word(token: str) -> bool:
    """Whether a token can be a blank. Brown writes Af for a formula."""
    marked = not token.isascii() and all(unicodedata.category(character)[0] in "LM" for character in token)
    return (token.isalpha() or (marked and token[0].isalpha())) and token != "Af"
