"""Finding the sentences in a user's English text."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from cp_tui.text.languages import sentence_starts
from cp_tui.text.query import BLANK, Query

_OPENERS = ("``", "(", "[")
_CLOSERS = ("''", "'", ")", "]")
# The library keeps a quotation or a bracket whole, but models were calibrated on each sentence within one.
_WITHOUT_QUOTES = str.maketrans('"()', "   ")


def sentence_bounds(query: Query) -> Iterator[tuple[int, int]]:
    """Yields for each sentence the number of its first token, and of the token after its last."""
    starts, firsts = [start for start, _ in query.spans], {0, len(query.tokens)}
    for offset in sentence_starts(query.text.replace(BLANK, "blanked").translate(_WITHOUT_QUOTES), "en"):
        first = bisect_left(starts, offset)
        if 0 < first < len(starts) and not _runs_on(query, first):
            while first and query.tokens[first - 1] in _OPENERS:
                first -= 1
            firsts.add(first)
    return pairwise(sorted(firsts))


def _runs_on(query: Query, first: int) -> bool:
    """After an abbreviation, or a quoted cry as in `"Stop!" said he`, only a capital starts a sentence."""
    previous, token = query.tokens[first - 1], query.tokens[first]
    if query.spans[first - 1][1] == query.spans[first][0] and previous not in _OPENERS:
        return True
    abbreviated = len(previous) > 1 and previous.endswith(".")
    cried = previous in _CLOSERS and query.tokens[max(0, first - 2)] in ("!", "?")
    return (abbreviated or cried) and not token[0].isupper()
