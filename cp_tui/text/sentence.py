"""A corpus's sentence, with its known labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cp_tui.text.query import Query


@dataclass(frozen=True)
class Sentence:
    number: int  # in reading order, so its neighbours are the adjacent numbers with the same document
    document: str
    genre: str
    tokens: tuple[str, ...]
    labels: Mapping[str, Sequence[str]]  # by the name of a label set, one for each token
    intact: bool = True  # false where the corpus left something out, or never labelled it
    in_document: Sequence["Sentence"] = field(default=(), compare=False, repr=False)  # all of them, with this one

    def query(self) -> Query:
        return Query.from_tokens(self.tokens, [], hide=False)
