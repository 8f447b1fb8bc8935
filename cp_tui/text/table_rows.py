"""A row of a table that is being labelled, with all that it held."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from cp_tui.text.query import Query


@dataclass(frozen=True)
class TableRow:
    """It stands where a corpus of words has a sentence, and is one unit long."""

    parts: Sequence[str]  # its text and any pair, tidied
    label: str  # in the file, if that is being audited
    cells: Sequence[tuple[str, object]]  # under their columns' names, as they were written

    def __len__(self) -> int:
        return 1

    @property
    def text(self) -> str:
        return json.dumps(asdict(self)) + "\n"

    def query(self, _asked: Iterable[int] = ()) -> Query:
        return Query.of_texts(*self.parts)

    def labels_in(self, _column: str) -> list[str]:
        return [self.label]


def from_stored(text: str) -> list[TableRow]:
    return [TableRow(**json.loads(line)) for line in text.splitlines()]
