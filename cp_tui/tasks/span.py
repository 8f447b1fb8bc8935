"""Runs of whole words, masked as SpanBERT masks them (Joshi et al., arXiv 1907.10529)."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui.seeding import shuffled, uniform
from cp_tui.tasks.task import Task
from cp_tui.text.query import is_word

LONGEST = 3
_GEOMETRIC_P = 0.2


def _length(seed: object) -> int:
    """Geometric, renormalised over 1 to LONGEST."""
    share = uniform(seed, "length") * (1 - (1 - _GEOMETRIC_P) ** LONGEST)
    return next(length for length in range(1, LONGEST + 1) if share < 1 - (1 - _GEOMETRIC_P) ** length)


def _draw_span(tokens: Sequence[str], _count: int, seed: object) -> list[int]:
    length = _length(seed)
    starts = [i for i in range(len(tokens) - length + 1) if all(map(is_word, tokens[i : i + length]))]
    if not starts:
        return []
    start = shuffled(starts, seed)[0]
    return list(range(start, start + length))


SPAN = Task("span", "word", "phrase", "Which fit the blanks?", Fraction(1, 2), _draw_span, joins_blanks=True)
