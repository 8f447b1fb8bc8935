"""Dividing the prose of any language into sentences and into a treebank's words, by rules that need no model."""

import functools
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from cp_tui.text.tokens import Span

_MULTILINGUAL = "xx"
# The sentence library keeps whatever is in quotation marks or brackets whole, and takes an inch mark to open one.
_ENCLOSING = "\"“”„«»‹›‘’'()[]「」『』"
_CLOSING = re.compile(r"[”’»›)\]」』]*")
# The sentence library panics on a space of several bytes, such as a no-break space, before a full stop.
_WIDE_SPACE = re.compile(r"[^\S\0-\x7f]")
_CHARACTERS_AT_ONCE = 10_000


def code_for(written: str) -> str | None:
    """The two-letter code of a language that has rules, however it is named."""
    from spacy.util import get_lang_class

    try:
        return get_lang_class({"no": "nb", "nor": "nb"}.get(written, written)).lang
    except ImportError:
        return None


def sentence_starts(text: str, language: str) -> Iterator[int]:
    """The offsets of the sentences after the first, at their first letter. The library slows on a long text."""
    import sentencex

    text = _WIDE_SPACE.sub(" ", text)
    start = 0
    while start < len(text):
        position, last, end = start, start, start + _CHARACTERS_AT_ONCE
        for sentence in filter(None, map(str.strip, sentencex.segment(language, text[start:end]))):
            last = text.index(sentence, position)
            position = last + len(sentence)
            if last > start:
                yield last
        start = last if start < last and end < len(text) else end


def sentences(text: str, language: str) -> list[Span]:
    """Each takes the marks that open it. A quoted cry runs on, as in `"Stop!" said he`."""
    bare, starts = text.translate(dict.fromkeys(map(ord, _ENCLOSING), " ")), {0, len(text)}
    for first in sentence_starts(bare, language):
        ended = first
        while ended and bare[ended - 1].isspace():
            ended -= 1
        gap = text[ended:first]
        spaces = [match.end() for match in re.finditer(r"\s+", gap)]
        opening = len(gap) - (spaces[-1] if spaces else len(_CLOSING.match(gap)[0]))  # type: ignore[index]
        if ended and not (gap.strip() and text[first].islower()):
            starts.add(first - opening)
    found = ((start, text[start:end]) for start, end in pairwise(sorted(starts)))
    return [(start + len(it) - len(it.lstrip()), start + len(it.rstrip())) for start, it in found if it.strip()]


@functools.cache
def _tokenizer(language: str) -> Any:
    """A few languages have a tokenizer of their own that needs another program, and get spaCy's usual one instead."""
    import spacy

    usual = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
    needs_more = language in ("ja", "ko", "th", "vi", "zh")
    return spacy.blank(_MULTILINGUAL if needs_more else code_for(language) or _MULTILINGUAL, config=usual).tokenizer


def words(text: str, language: str) -> list[Span]:
    """spaCy would divide an emoji that is made of several characters."""
    import regex

    whole, found = {match.start() for match in regex.finditer(r"\X", text)}, list[Span]()
    for each in (token for token in _tokenizer(language)(text) if not token.is_space):
        joins = found and found[-1][1] == each.idx and each.idx not in whole
        found.append((found.pop()[0] if joins else each.idx, each.idx + len(each)))
    return found
