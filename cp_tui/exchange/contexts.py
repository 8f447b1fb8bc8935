"""The text around a lab's own items, in which no item's answer may be left to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cp_tui.study.items import Item
from cp_tui.text.documents import Document
from cp_tui.text.query import BLANK, Query
from cp_tui.text.splitting import sentence_bounds

Words = tuple[str, ...]


def _words(query: Query) -> dict[int, str]:
    """By token. Copies of a sentence differ in case and punctuation."""
    return {
        n: token if token == BLANK else token.lower()
        for n, token in enumerate(query.tokens)
        if token[-1].isalnum() or token == BLANK
    }


def _halves(words: Words) -> list[tuple[int, int, Words]]:
    """A sentence with one blank has one of them whole."""
    middle = len(words) // 2
    return [(len(words), 0, words[:middle]), (len(words), 1, words[middle:])]


class Frames:
    """The sentences of some items, to be found again with their blanks filled."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_half: dict[tuple[int, int, Words], set[Words]] = defaultdict(set)
        for frame in (tuple(_words(item.query).values()) for item in items if item.query.masked):
            for half in _halves(frame):
                self._by_half[half].add(frame)
        self._read: dict[str, list[Query]] = {}

    def answers_in(self, sentence: Query) -> list[int]:
        by_token = _words(sentence)
        words = tuple(by_token.values())
        return [
            token
            for half in _halves(words)
            for frame in self._by_half.get(half, ())
            if all(own == word or BLANK in (own, word) for own, word in zip(frame, words, strict=True))
            for (token, word), own in zip(by_token.items(), frame, strict=True)
            if own == BLANK != word
        ]

    def hidden(self, sentence: Query) -> Query:
        return sentence.asking(self.answers_in(sentence)).hiding()

    def sentences(self, text: str) -> list[Query]:
        """With a blank wherever an item has one."""
        if text not in self._read:
            whole = Query.from_text(text)
            self._read[text] = [self.hidden(whole.excerpt(*bounds)) for bounds in sentence_bounds(whole)]
        return self._read[text]


def set_between(item: Item, before: str, after: str, frames: Frames) -> None:
    earlier = frames.sentences(before)
    document = Document([*earlier, item.query, *frames.sentences(after)])
    item.query = replace(item.query, context=document.around(len(earlier)))


def set_in_order(items: Sequence[Item], frames: Frames) -> None:
    """They are the sentences of one document."""
    document = Document([frames.hidden(item.query) for item in items])
    for place, item in enumerate(items):
        item.query, item.place = replace(item.query, context=document.around(place)), place + 1


def given_away(new: Sequence[Item], present: Iterable[Item]) -> int:
    """How many of the stored passages show a new item's answer."""
    frames = Frames(new)
    contexts = (item.query.context for item in present if item.query.context)
    sides = ([Query.from_text(context.before), Query.from_text(context.after)] for context in contexts)
    return sum(
        any(frames.answers_in(side.excerpt(*bounds)) for side in pair for bounds in sentence_bounds(side))
        for pair in sides
    )
