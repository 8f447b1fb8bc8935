"""A query as a transformer's input: wordpieces, with exactly one mask for each blank."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.text.display import shortened
from cp_tui.text.query import BLANK, Query


@dataclass(frozen=True)
class Pieces:
    ids: list[int]
    tokens: list[int]  # the query's token that each piece belongs to, or -1
    groups: list[list[int]]  # the pieces whose states are averaged into each wanted vector
    second: int = 0  # where the second text of a pair starts

    def outside_span(self) -> "Pieces":
        """Returns the same input, but wanting the vectors of the pieces on either side of its run of blanks."""
        return replace(self, groups=[[self.groups[0][0] - 1], [self.groups[-1][0] + 1]])


class TooLong(CpTuiError):
    def __init__(self, text: str, count: int, room: int) -> None:
        self.text = text
        super().__init__(
            f"'{shortened(text, 50)}' is too long for the encoder, with {count:,} word pieces where {room:,} fit.",
            "Shorten it or divide it.",
        )


def _before(query: Query) -> str:
    return f"{query.context.before} " if query.context and query.context.before else ""


def _text(query: Query) -> str:
    return _before(query) + query.text + (f" {query.context.after}" if query.context else "")


class PieceMaker:
    def __init__(self, tokenizer: Any, longest: int, causal: bool) -> None:
        self._tokenizer = tokenizer
        self._room = longest - 2
        self._causal = causal
        if causal:
            self._opening, self._closing = [tokenizer.bos_token_id], []
            self._mask = tokenizer.encode(" ...", add_special_tokens=False)[0]
        else:
            self._mask = tokenizer.mask_token_id
            framed, bare = tokenizer.encode("a"), tokenizer.encode("a", add_special_tokens=False)
            start = framed.index(bare[0])
            self._opening, self._closing = framed[:start], framed[start + len(bare) :]

    def _encoded(self, texts: Sequence[str]) -> Any:
        """Tokenises texts so that a literal "[SEP]" or "<mask>" stays ordinary text."""
        return self._tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return self._encoded(texts)["input_ids"]

    def whole(self, texts: Sequence[str]) -> list[Pieces]:
        """Returns an input for each text, whose wanted vector is the mean of all its pieces."""
        found = []
        for text, own in zip(texts, self.ids(texts), strict=True):
            if len(own) > self._room:
                raise TooLong(text, len(own), self._room)
            ids = self._opening + own + self._closing
            found.append(Pieces(ids, [], [list(range(len(ids)))]))
        return found

    def pairs(self, pairs: Sequence[tuple[str, str]]) -> list[Pieces]:
        """Returns inputs that want the opening piece or, if causal, the piece before each of the second text's."""
        found = []
        firsts, seconds = zip(*pairs, strict=True)
        spaced = [f" {text}" for text in seconds]
        for text, first, second in zip(firsts, self.ids(firsts), self.ids(spaced), strict=True):
            count = len(first) + len(second) + len(self._closing)
            if count > self._room:
                raise TooLong(text, count, self._room)
            start = self._opening + first + self._closing
            if self._causal:
                found.append(Pieces(start + second, [], [[len(start) - 1 + n] for n in range(len(second))]))
            else:
                found.append(Pieces(start + second + self._closing, [], [[0]], second=len(start)))
        return found

    def __call__(self, queries: Sequence[Query]) -> list[Pieces]:
        # Text is cut at the blanks, so that a literal "[SEP]" or "<mask>" in it can stay ordinary text.
        parts = [_text(query).split(BLANK) if BLANK in query.tokens else [query.text] for query in queries]
        segments = [segment.rstrip(" ") for own in parts for segment in own]
        encodings = iter(self._encoded(segments).encodings)
        return [
            self._assemble(query, [(segment, next(encodings)) for segment in own])
            for query, own in zip(queries, parts, strict=True)
        ]

    def _assemble(self, query: Query, segments: list[tuple[str, Any]]) -> Pieces:
        ids: list[int] = []
        last_characters: list[int] = []
        offset = -len(_before(query))
        for segment, encoding in segments:
            ids += [*encoding.ids, self._mask]
            last_characters += [offset + end - 1 for _, end in encoding.offsets] + [offset + len(segment)]
            offset += len(segment) + len(BLANK)
        starts = [start for start, _ in query.spans]
        beyond = len(query.tokens)  # The passage's pieces get this number after the sentence, and -1 before it.
        first = -1 if _before(query) else 0
        tokens = [
            beyond if character > len(query.text) else max(bisect_right(starts, character) - 1, first)
            for character in last_characters[:-1]
        ]
        groups = [self._pieces_of(tokens, bisect_right(starts, starts[token]) - 1) for token in query.asked]
        kept = self._nearest(groups, groups[-1][0] + 1 if self._causal else len(tokens))
        # A left-to-right model predicts a blank from the piece before it.
        places = {piece: place + len(self._opening) - self._causal for place, piece in enumerate(kept)}
        return Pieces(
            self._opening + [ids[piece] for piece in kept] + self._closing,
            [-1] * len(self._opening)
            + [-1 if tokens[piece] == beyond else tokens[piece] for piece in kept]
            + [-1] * len(self._closing),
            [[places[piece] for piece in group if piece in places] or [0] for group in groups],
        )

    @staticmethod
    def _pieces_of(tokens: list[int], token: int) -> list[int]:
        """Returns a token's pieces, or the nearest piece if it has none of its own."""
        end = bisect_right(tokens, token)
        return list(range(bisect_right(tokens, token - 1), end)) or [min(end, len(tokens) - 1)]

    def _nearest(self, groups: list[list[int]], count: int) -> list[int]:
        """Returns the positions of all `count` pieces or, if too many, of those closest to an asked token."""
        if count <= self._room:
            return list(range(count))
        by_distance = sorted(range(count), key=lambda piece: min(abs(piece - group[0]) for group in groups))
        return sorted(by_distance[: self._room])
