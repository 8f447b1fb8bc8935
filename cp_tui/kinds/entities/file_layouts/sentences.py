"""A sentence in which entities are marked, with what its file held for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from cp_tui.annotation.answers import Entities
from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import to_json
from cp_tui.text import conllu
from cp_tui.text.query import Query
from cp_tui.text.tokens import Span

Marked = tuple[int, int, str]  # a start, an end and a type


@dataclass(frozen=True)
class EntitySentence:
    prose: str
    words: Sequence[Span]
    known: str = ""  # the key of the file's own entities, if those were read
    source: Mapping[str, Any] = field(default_factory=dict)  # what it takes to write the file back
    first_line: int = 0

    def __post_init__(self) -> None:
        conllu.require_short(len(self.words), len(self.prose))

    def __len__(self) -> int:
        return 1

    @property
    def text(self) -> str:
        return (
            to_json({"prose": self.prose, "words": self.words, "known": self.known, "source": self.source}, True) + "\n"
        )

    @property
    def parts(self) -> list[str]:
        return [self.prose]

    def query(self, asked: Iterable[int] = ()) -> Query:
        spans = tuple((start, end) for start, end in self.words)
        return Query(self.prose, tuple(self.prose[start:end] for start, end in spans), spans, ())

    def labels_in(self, column: str) -> list[str]:
        return [self.known]


def entities_of(prose: str, marked: Iterable[Marked]) -> Entities:
    return Entities((start, end, label, prose[start:end]) for start, end, label in marked)


def require_sound(text: str, words: Sequence[Span], marked: Sequence[Marked]) -> None:
    """Nothing is ever moved to make it fit."""
    starts, ends = {start for start, _ in words}, {end for _, end in words}
    for start, end, _ in marked:
        if not 0 <= start < end <= len(text):
            raise CpTuiError(f"the span {start}-{end} does not lie in its text of {len(text):,} characters.")
        if start not in starts or end not in ends:
            raise CpTuiError(
                f"the span {start}-{end}, '{text[start:end][:60]}', splits a word or has space at an edge.",
                "Offsets count code points, and the end is excluded.",
            )
    for (start, end, _), (later, last, _) in pairwise(sorted(marked)):
        if later < end:
            raise CpTuiError(f"the spans '{text[start:end][:60]}' and '{text[later:last][:60]}' overlap.", "Keep one.")
