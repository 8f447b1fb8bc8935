"""A sentence with the positions that a model is asked about."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cp_tui.text import marks
from cp_tui.text.context import SENTENCE, Context
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.marks import BLANK
from cp_tui.text.tokens import Span
from cp_tui.text.tokens import spans as token_spans

SEPARATOR = " ||| "  # It joins the parts of a pair or of a multiple choice into one text.
Written = str | Sequence[str]  # a text, or its parts

_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"\w['-]?$"), re.compile(r"['-]?\w|\([a-z]{1,3}\)")
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_WINDOW_TOKENS = 100
_DOUBLED = {";", "?", "!"}
_NO_SPACE_BEFORE = {".", ",", ":", ";", "?", "!", ")", "]", "''", "'"}
_CLOSERS = {"''", "'", ")"}
_NO_SPACE_AFTER = {"(", "[", "``"}


@dataclass(frozen=True)
class Query:
    """Prose, its Brown-style tokens with their character spans, and the tokens asked about.

    A hidden word is not in here in any form, so no model can depend on it. A query that is put to a model with
    no asked token is about all of its text.
    """

    text: str
    tokens: tuple[str, ...]
    spans: tuple[Span, ...]
    asked: tuple[int, ...]
    context: Context | None = None
    pair: str = ""  # a second text
    options: tuple[str, ...] = ()

    @classmethod
    def of_texts(cls, text: str, pair: str = "") -> "Query":
        """Makes a query about a whole text or pair, without dividing it into tokens."""
        return cls(text, (), (), (), pair=pair)

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], asked: Sequence[int], hide: bool) -> "Query":
        shown = [BLANK if hide and index in asked else token for index, token in enumerate(tokens)]
        text = ""
        spans: list[Span] = []
        for previous, token in pairwise(["(", *shown]):  # No space follows "(", so none starts the text.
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
        """Read a user's text. It asks about its blanks and about the words written as [[word]]."""
        text, spans, asked = marks.read(text)
        return cls(text, tuple(_brown_token(text, span) for span in spans), tuple(spans), tuple(asked))

    @classmethod
    def from_prose(cls, text: str) -> "Query":
        """Reads text without taking underscores or brackets for blanks. Its spaces must be single."""
        return cls.of_spans(text, list(token_spans(text)))

    @classmethod
    def from_words(cls, words: Sequence[str], spaces: Sequence[bool] | None = None) -> "Query":
        """Joins words that are already divided. `spaces` says whether a space follows each, which is the default."""
        text, spans = "", []
        for number, word in enumerate(words):
            if number and (spaces is None or spaces[number - 1]):
                text += " "
            spans.append((len(text), len(text) + len(word)))
            text += word
        return cls.of_spans(text, spans)

    @classmethod
    def of_spans(cls, text: str, spans: Sequence[Span]) -> "Query":
        straight = text.translate(_STRAIGHT_QUOTES).replace(BLANK, BLANK.lower())
        return cls(text, tuple(_brown_token(straight, span) for span in spans), tuple(spans), ())

    @property
    def words(self) -> list[str]:
        """The tokens as they are written."""
        return [self.text[start:end] for start, end in self.spans]

    @property
    def parts(self) -> list[str]:
        return [self.text, *filter(None, [self.pair]), *self.options]

    @property
    def rows(self) -> int:
        """The number of rows in a model's prediction for this query."""
        return len(self.asked) or 1

    @property
    def masked(self) -> bool:
        return bool(self.asked) and self.tokens[self.asked[0]] == BLANK

    @property
    def extent(self) -> str:
        return self.context.extent if self.context else SENTENCE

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
        if self.masked or not self.asked:
            return SEPARATOR.join(self.parts)
        return self.rewritten([f"[[{self.text[slice(*self.spans[token])]}]]" for token in self.asked])

    def hiding(self) -> "Query":
        """Returns the query with a blank in place of each asked token."""
        asked, parts, spans, position, shift = set(self.asked), [], [], 0, 0
        for number, (start, end) in enumerate(self.spans):
            written = BLANK if number in asked else self.text[start:end]
            parts += [self.text[position:start], written]
            spans.append((start + shift, start + shift + len(written)))
            position, shift = end, shift + len(written) - (end - start)
        tokens = tuple(BLANK if number in asked else token for number, token in enumerate(self.tokens))
        return Query("".join(parts) + self.text[position:], tokens, tuple(spans), self.asked)

    def filled_with(self, answer: str) -> str:
        """The text with an answer in the place of its blank, or of its run of blanks."""
        return self.text.replace(" ".join([BLANK] * len(self.asked)), answer)

    def is_part_of_a_word(self, token: int) -> bool:
        start, end = self.spans[token]
        return bool(_JOINED_BEFORE.search(self.text[max(0, start - 2) : start]) or _JOINED_AFTER.match(self.text, end))

    @property
    def ends_at_a_blank(self) -> bool:
        """Whether the last token is a blank, apart from closing quotes and brackets."""
        return next((token for token in reversed(self.tokens) if token not in _CLOSERS), "") == BLANK

    def with_a_final_stop(self) -> "Query":
        """Adds a full stop after a final blank, since without one a model expects more words to follow."""
        if not self.ends_at_a_blank:
            return self
        after = len(self.tokens) - self.tokens[::-1].index(BLANK)
        end = self.spans[after - 1][1]
        spans = (*self.spans[:after], (end, end + 1), *((first + 1, last + 1) for first, last in self.spans[after:]))
        tokens = (*self.tokens[:after], ".", *self.tokens[after:])
        return Query(f"{self.text[:end]}.{self.text[end:]}", tokens, spans, self.asked)

    def around(self, first: int, last: int, words: int) -> str:
        """Returns tokens `first` to `last`, marked as people write them, among `words` tokens on each side."""
        start, end = max(0, first - words), min(len(self.tokens), last + 1 + words)
        text = self.asking(range(first, last + 1)).excerpt(start, end).marked_text.replace(BLANK, "___")
        return f"{'...' if start else ''}{text}{'...' if end < len(self.tokens) else ''}"

    def asking(self, asked: Sequence[int]) -> "Query":
        return replace(self, asked=tuple(asked))

    def in_windows(self) -> list["Query"]:
        """Divides the text into queries that are short enough for any model, and that ask about every token."""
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


def _brown_token(text: str, span: Span) -> str:
    start, written = span[0], text[slice(*span)]
    if written == '"':
        return "``" if start == 0 or text[start - 1] in " ([—-" and text[start + 1 : start + 2].strip() else "''"
    return "--" if written == "—" else written


def is_word(token: str) -> bool:
    """Whether a token can be a blank. Brown writes Af for a formula."""
    marked = not token.isascii() and all(unicodedata.category(character)[0] in "LM" for character in token)
    return (token.isalpha() or (marked and token[0].isalpha())) and token != "Af"


def is_word_or_contraction(token: str) -> bool:
    return is_word(token) or token.lower() in CONTRACTIONS
