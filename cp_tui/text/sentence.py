"""A corpus's sentence, with its known labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cp_tui.text.query import Query


@dataclass(frozen=True)
class Sentence:
    number: int  # Numbers follow the reading order, so neighbours in a document have adjacent ones.
    document: str
    genre: str
    tokens: tuple[str, ...]
    labels: Mapping[str, Sequence[str]]  # by the name of a label set, one for each token
    intact: bool = True  # false where the corpus left something out, or never labelled it
    in_document: Sequence["Sentence"] = field(default=(), compare=False, repr=False)  # its document's sentences

    def query(self) -> Query:
        return Query.from_tokens(self.tokens, [], hide=False)
