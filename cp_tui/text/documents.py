"""A text's sentences in order, as the source of each one's context."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from cp_tui.text.context import DOCUMENT, PASSAGE, Context, written_counts
from cp_tui.text.query import Query, is_word_or_contraction

TOKENS_BEFORE, TOKENS_AFTER = 40, 20
_REACH = 3_000  # Words are counted among this many tokens, which is more than any document of Brown has.
_WHOLE_DOCUMENT = 2_000  # A text with this many tokens, about Brown's shortest, counts as a document.


def _shared_out(before: int, after: int, wanted_before: int, wanted_after: int) -> tuple[int, int]:
    """Returns how many tokens to take before and after. If one side has too few, the other makes up for it."""
    before = min(before, max(wanted_before, wanted_before + wanted_after - after))
    return before, min(after, wanted_before + wanted_after - before)


class RunningText:
    def __init__(self, sentences: Sequence[Query]) -> None:
        self._sentences = sentences
        self._starts = [0, *accumulate(len(sentence.tokens) for sentence in sentences)]

    @cached_property
    def _words(self) -> list[str]:
        """Every token in lower case, with an empty string for each that is no word."""
        tokens = (token for sentence in self._sentences for token in sentence.tokens)
        return [token.lower() if is_word_or_contraction(token) else "" for token in tokens]

    def around(self, place: int) -> Context | None:
        """Returns the context of the sentence at `place`, or None if the text has no other sentence."""
        start, end, total = self._starts[place], self._starts[place + 1], self._starts[-1]
        if end - start == total:
            return None
        before, after = _shared_out(start, total - end, TOKENS_BEFORE, TOKENS_AFTER)
        back, ahead = _shared_out(start, total - end, _REACH // 2, _REACH // 2)
        whole = total >= _WHOLE_DOCUMENT and (before, after) == (TOKENS_BEFORE, TOKENS_AFTER)
        return Context(
            before=" ".join(reversed(list(self._parts(place, -1, before)))),
            after=" ".join(self._parts(place, 1, after)),
            words=written_counts(filter(None, self._words[start - back : start] + self._words[end : end + ahead])),
            extent=DOCUMENT if whole else PASSAGE,
        )

    def _parts(self, place: int, step: int, tokens: int) -> Iterator[str]:
        """Yields the text of `tokens` tokens in the direction of `step`, by sentence and the nearest first."""
        while tokens > 0:
            place = place + step
            sentence = self._sentences[place]
            count = len(sentence.tokens)
            taken = min(tokens, count)
            if taken:
                yield (sentence.excerpt(0, taken) if step > 0 else sentence.excerpt(count - taken, count)).text
            tokens -= taken
