"""What every document format implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TextIO, TypeVar

from cp_tui.annotation.answers import Answer
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import Task
from cp_tui.text.query import Query


class Document(Protocol):
    """A sentence or a row, with all that its file held for it. Its length is its number of units."""

    def __len__(self) -> int: ...

    @property
    def first_line(self) -> int: ...

    @property
    def text(self) -> str:
        """As a study stores it."""

    @property
    def parts(self) -> Sequence[str]:
        """Its words or its texts, by which it is found in another file."""

    def query(self, asked: Iterable[int] = ()) -> Query: ...

    def labels_in(self, column: str) -> list[str]:
        """Each unit's label as the file wrote it, or ""."""


D = TypeVar("D", bound=Document)
RECORD_FIELDS = ("labelled_by", "label_note", "label_simulated", "label_opinions", "label_settled")


class Display(NamedTuple):
    """What a screen shows of a document besides its query."""

    lines: Sequence[str] = ()  # its texts with their line breaks, if they have any
    beside: Sequence[tuple[str, str]] = ()  # the names and cells of other columns
    identity: tuple = ()  # the same for two documents if a person could not tell them apart


class Labelled(NamedTuple):
    label: str | list[str] | Answer  # Labels are given by name, and marked text as the answer itself.
    by: str  # "model", "person" or "file"
    confidence: float | None = None  # the model's probability for it, unless a person gave it
    note: str = ""
    simulated: bool = False
    opinions: int = 0  # how many people answered
    settled: bool = False  # It has all the opinions that the study asks for.

    @property
    def fields(self) -> dict[str, object]:
        """As an export of records adds them to each."""
        values = (self.by, self.note, self.simulated, self.opinions, self.settled)
        return dict(zip(RECORD_FIELDS, values, strict=True))


class BesideALabel(NamedTuple):
    cells: Mapping[str, object]  # all that its file says of the unit, by the names of the columns or fields
    is_blank: bool = False  # The label is that there is none, and a file that nobody had filled in would say the same.


@dataclass(frozen=True)
class LabelledCorpus(Generic[D]):
    """It gives each document with the labels of its units, and may be gone through more than once."""

    task: Task
    documents: Callable[[], Iterable[D]]
    labels: Sequence[Labelled]

    def __iter__(self) -> Iterator[tuple[D, list[Labelled]]]:
        remaining = iter(self.labels)
        return ((each, list(islice(remaining, len(each)))) for each in self.documents())


class DocumentFormat(ABC, Generic[D]):
    title: str
    suffixes: Sequence[str]  # of the files that it reads
    advice = ""  # for someone whose file has another suffix
    reads_folders = False
    has_label_columns = False  # With --columns, its labels can come from any column.
    unit: str  # "word", "row", "sentence" or "question"
    document: str  # what one of its documents is called
    block_units: int  # about how many a study stores together
    output: str  # a name to suggest for the labelled file

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @abstractmethod
    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[D]:
        """A fault names its line. `with_labels`, the file's own labels are wanted, and must be the task's."""

    def shown(self, document: D, columns: Sequence[str]) -> Display:
        return Display(identity=tuple(document.parts))

    def columns(self, document: D) -> list[str]:
        """The names of those that `shown` can put beside it."""
        return []

    def textless(self, document: D) -> int:
        """How many rows with no text it carries along for the export."""
        return 0

    def beside_labels(self, documents: Sequence[D]) -> Iterator[BesideALabel]:
        """For each unit of a file that was read with its labels, whatever may tell who gave its label."""
        return (BesideALabel({}) for document in documents for _ in range(len(document)))

    def has_votes(self, document: D, how: ReadOptions) -> bool:
        """Whether its file repeats each text for every person who labelled it."""
        return False

    @abstractmethod
    def from_stored(self, text: str) -> Sequence[D]:
        """The documents whose `text` was joined."""

    @abstractmethod
    def write(self, corpus: LabelledCorpus[D], file: TextIO, suffix: str) -> None:
        """`suffix` is that of the name which the user chose. One that does not suit the format is refused."""

    def save(self, corpus: LabelledCorpus[D], scratch: Path, suffix: str) -> None:
        with scratch.open("w", encoding="utf-8", newline="", errors="backslashreplace") as file:
            self.write(corpus, file, suffix)
