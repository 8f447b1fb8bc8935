"""Parts of a text: the words that a span may cover, and when two answers to a question are the same."""

import re
import string

from cp_tui.text.tokens import Span

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = rf"(?V1)(?=[{_UNSPACED}])\X|[\w--{_UNSPACED}]+|(?=\S)\X"


def words_in(text: str) -> list[Span]:
    """Runs of letters and digits, and each other mark by itself, so that a span can end at a hyphen or an apostrophe.

    In a script without spaces, each character is a word.
    """
    import regex  # Importing it late speeds the screen's start.

    return [match.span() for match in regex.finditer(_WORD, text)]


def normalised(answer: str) -> str:
    """SQuAD's rule: lower case, without punctuation or English articles. An answer of nothing else keeps those."""
    bare = re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_PUNCTUATION))
    return " ".join(bare.split() or answer.lower().split())
