"""Finding the sentences in a user's text."""

from collections.abc import Iterator, Sequence

from cp_tui.text.query import BLANK

_ENDINGS = {".", "?", "!"}
_CLOSERS = {*_ENDINGS, "''", "'", ")"}


def sentence_bounds(tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The first token of each sentence, and the one after its last."""
    first, ended = 0, False
    for number, token in enumerate(tokens):
        can_open = token[0].isupper() or token in (BLANK, "``")
        if ended and can_open:
            yield first, number
            first = number
        ended = token in _ENDINGS or (ended and token in _CLOSERS)
    yield first, len(tokens)
