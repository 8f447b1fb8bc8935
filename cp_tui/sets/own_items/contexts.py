"""The text around a lab's own items, in which no item's answer may be left to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from cp_tui.study.rounds.items import Item
from cp_tui.text.documents import RunningText
from cp_tui.text.query import BLANK, Query

Words = tuple[str, ...]
_ANCHOR_SIZES = (3, 2, 1)


def _words(query: Query) -> dict[int, str]:
    """Maps token numbers to lower-case words and blanks, since copies of a sentence differ in case and punctuation."""
    kept = ((n, token) for n, token in enumerate(query.tokens) if token[-1].isalnum() or token == BLANK)
    return {n: token if token == BLANK else token.lower() for n, token in kept}


class Frames:
    """The sentences of some items, to be found again in any text with their blanks filled."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_anchor: dict[Words, set[tuple[Words, int]]] = defaultdict(set)  # each with where its anchor starts
        for frame in (tuple(_words(item.query).values()) for item in items if item.query.masked):
            places = ((size, start) for size in _ANCHOR_SIZES for start in range(len(frame) - size + 1))
            runs = ((frame[start : start + size], start) for size, start in places)
            for anchor, start in islice((run for run in runs if BLANK not in run[0]), 1):
                self._by_anchor[anchor].add((frame, start))
        self._read: dict[str, list[Query]] = {}

    def _blanks_filled_in(self, text: Query) -> Iterator[tuple[Words, int]]:
        """Each sentence that stands in the text, with a token of the text that fills one of its blanks."""
        by_token = _words(text)
        tokens, words = list(by_token), tuple(by_token.values())
        for place, size in product(range(len(words)), _ANCHOR_SIZES):
            for frame, start in self._by_anchor.get(words[place : place + size], ()):
                first = place - start
                there = words[first : first + len(frame)] if first >= 0 else ()
                if len(there) == len(frame) and all(
                    a == b or BLANK in (a, b) for a, b in zip(frame, there, strict=True)
                ):
                    yield from ((frame, tokens[first + n]) for n, own in enumerate(frame) if own == BLANK != there[n])

    def answers_in(self, text: Query) -> list[int]:
        return [token for _, token in self._blanks_filled_in(text)]

    def answered_by(self, text: Query) -> set[Words]:
        return {frame for frame, _ in self._blanks_filled_in(text)}

    def hidden(self, sentence: Query) -> Query:
        return sentence.asking(self.answers_in(sentence)).hiding()

    def side(self, text: str) -> list[Query]:
        """Returns the text before or after an item, with every item's answer hidden in it."""
        if text not in self._read:
            whole = self.hidden(Query.from_text(text))
            self._read[text] = [whole] if whole.tokens else []
        return self._read[text]


def set_between(item: Item, before: str, after: str, frames: Frames) -> None:
    earlier = frames.side(before)
    document = RunningText([*earlier, item.query, *frames.side(after)])
    item.query = replace(item.query, context=document.around(len(earlier)))


def set_in_order(items: Sequence[Item], frames: Frames) -> None:
    """Gives each item its context, taking the items as the consecutive sentences of one document."""
    document = RunningText([frames.hidden(item.query) for item in items])
    for place, item in enumerate(items):
        item.query, item.place = replace(item.query, context=document.around(place)), place + 1


def given_away(new: Sequence[Item], present: Iterable[Item]) -> set[str]:
    """The uids of the new items whose answers a stored passage shows."""
    frames, answered = Frames(new), set()
    for context in (item.query.context for item in present if item.query.context):
        for side in (context.before, context.after):
            answered |= frames.answered_by(Query.from_text(side))
    return {item.uid for item in new if tuple(_words(item.query).values()) in answered}


def sharing_a_sentence(found: Iterable[Item]) -> int:
    """Counts the items that hide a word which another item, made from the same sentence, shows."""
    hidden = (item for item in found if item.query.masked and item.original and len(item.query.asked) == 1)
    blanks = defaultdict(set)
    for item in hidden:
        blanks[item.query.rewritten([item.original or ""]).casefold()].add(item.query.asked)
    return sum(len(places) for places in blanks.values() if len(places) > 1)
