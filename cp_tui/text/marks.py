"""The marks in a user's text: blanks, however people write them, and [[words]]."""

import re
from collections.abc import Iterator

from cp_tui.errors import CpTuiError
from cp_tui.text import tokens
from cp_tui.text.tidying import tidy, without_markup
from cp_tui.text.tokens import Span

BLANK = "[BLANK]"

_NAME = r"(?:blank|mask|gap)"
_BLANK = rf"""
      \[\ ?(?:{_NAME}|_+)?\ ?\] | <{_NAME}> | \{{{_NAME}\}} | \(blank\) | \{{\}}
    | \(_{{2,}}\) | (?-i:(?<![\w\[])BLANK(?![\w\]]))
    | (?:\(\d{{1,3}}\))?_{{2,}}(?:\(?\d{{1,3}}\)?_+|\ ?\(\d{{1,3}}\)|\[\d{{1,3}}\])?     # with or without a number
    | (?<!\w)_(?:\ _(?!\w))*(?!\w)
    | (?<![\w.…])(?:…{{2,}}|\.{{6,}}) | (?<!\S)(?:-{{4,}}|—{{2,}})(?![\w-])"""
_MARK = re.compile(rf"\[\[(?P<words>[^\[\]]*)\]\] | {_BLANK}", re.IGNORECASE | re.VERBOSE)
_UNDERLINED_SPACE = re.compile(r"<u>(?:\s|&nbsp;)+</u>", re.IGNORECASE)
_TRAILING_DOTS = re.compile(r"(?:\.\.\.|…|\. \. \.)$")
_APOSTROPHE = re.compile(r"(?<=[^\W\d])[´`ʼ′](?=[^\W\d])")
_SPACED_GUILLEMET = re.compile(r"(?<!\S)« | »(?!\w)")
_PLAIN_FORMS = str.maketrans("“”„«»‘’‚‹›＿‐‑", "\"\"\"\"\"'''''_--")
_EDGE_PUNCTUATION = ',;:!?"()'


def _plain(text: str) -> str:
    text = _UNDERLINED_SPACE.sub("___", text).replace("\\_", "_")
    text = tidy(without_markup(text))
    return _SPACED_GUILLEMET.sub('"', _APOSTROPHE.sub("'", text)).translate(_PLAIN_FORMS)


def has_blank(text: str) -> bool:
    return any(mark["words"] is None for mark in _MARK.finditer(_plain(text)))


def with_final_blank(fragment: str) -> str:
    """Returns the fragment with a blank at its end, in place of any trailing dots, unless it has a blank already."""
    fragment = _TRAILING_DOTS.sub("", fragment.strip()) if not has_blank(fragment) else fragment
    if has_blank(fragment) or not fragment:
        return fragment
    if fragment.endswith((".", "!", "?")) and len(list(tokens.spans(fragment.split()[-1]))) > 1:
        raise CpTuiError("this text is finished already, so it is no fragment.", "Mark its blank as ___.")
    return f"{fragment.rstrip()} ___"


def may_mean_a_blank(text: str) -> bool:
    """Whether the text has dots that might stand for words left out."""
    return bool(_TRAILING_DOTS.search(text) or re.search(r"[\[(](?:\.\.\.|…)[\])]", text))


def read(written: str) -> tuple[str, list[Span], list[int]]:
    """Returns the text with BLANK for each blank, its tokens' spans, and the numbers of the marked tokens."""
    written, parts, length, position = _plain(written), [], 0, 0
    marked: list[Span] = []
    for mark in _MARK.finditer(written):
        before = _unmarked(written[position : mark.start()])
        parts.append(before)
        words = (mark["words"] or "").strip()
        content = BLANK if not words.strip("_ ") else words
        parts.append(content)
        start = length + len(before)
        marked += [(start, start + len(BLANK))] if content == BLANK else _words_within(content, start)
        length, position = start + len(content), mark.end()
    text = "".join([*parts, _unmarked(written[position:])])
    spans, asked, position = [], [], 0
    for start, end in marked:  # Tokens break at a mark's edges, so exactly what was marked is asked about.
        spans += [*tokens.spans(text, position, start), (start, end)]
        asked.append(len(spans) - 1)
        position = end
    return text, [*spans, *tokens.spans(text, position)], asked


def _unmarked(text: str) -> str:
    stray = re.search(r"\S{0,20}(\[\[|\]\])\S{0,20}", text) if "[[" in text or "]]" in text else None
    if stray:
        raise CpTuiError(f"'{stray[0]}' is half of a mark.", "Mark a word like [[this]].")
    return text


def _words_within(content: str, offset: int) -> Iterator[Span]:
    """Yields the span of each word inside a [[mark]], without any punctuation at its edges."""
    for part in re.finditer(r"\S+", content):
        word = part[0].strip(_EDGE_PUNCTUATION)
        if word.endswith(".") and any(map(str.isalnum, word)) and len(list(tokens.spans(word))) > 1:
            word = word.rstrip(".").strip(_EDGE_PUNCTUATION)
        word = word or part[0]
        start = offset + part.start() + part[0].index(word)
        yield start, start + len(word)
