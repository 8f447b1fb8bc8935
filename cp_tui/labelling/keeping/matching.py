"""Finding a corpus's own copy of each document of another file, which may have any of them in any order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cp_tui.formats.base import Document
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tables.formulas import unguarded

UNKNOWN_TEXT = "the study has no such text. It may have been edited, or be new"
AMBIGUOUS = "several rows have that text, and the file lacks the columns of --show that tell them apart"
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def _as_typed(text: str) -> str:
    """A spreadsheet may curl quotation marks, or keep the apostrophe with which an export guarded a text."""
    return unguarded(text.translate(_STRAIGHT_QUOTES))


class Own(NamedTuple):
    first_unit: int
    document: Document


class DocumentFinder:
    """A document is known by what a person sees of it. A changed text is another question, so nothing is guessed."""

    def __init__(self, study: Study, labelling: Labelling) -> None:
        self._labelling, self._own = labelling, list[Own]()
        repeats, unit = corpus.repeats(study), 0
        for document in corpus.documents(study, labelling):
            if unit not in repeats:
                self._own.append(Own(unit, document))
            unit += len(document)
        self._indexes: dict[tuple[str, ...], dict[tuple, list[Own]]] = {}
        self._uses = Counter[int]()

    def _key(self, document: Document, columns: Sequence[str]) -> tuple:
        loose = self._labelling.kind.loose_key(document)
        beside = self._labelling.format.shown(document, columns).beside if columns else ()
        return loose or tuple(map(_as_typed, document.parts)), *(_as_typed(cell) for _, cell in beside)

    def _like(self, document: Document) -> Sequence[Own]:
        labelling = self._labelling
        columns = tuple(name for name in labelling.show if name in labelling.format.columns(document))
        if columns not in self._indexes:
            index = self._indexes[columns] = defaultdict(list)
            for own in self._own:
                index[self._key(own.document, columns)].append(own)
        found = self._indexes[columns].get(self._key(document, columns), ())
        if labelling.format.unit != labelling.format.document:  # A treebank may have one sentence very often.
            return found
        return [own for own in found if list(own.document.parts) == list(document.parts)] or found

    def has(self, document: Document) -> bool:
        return bool(self._like(document))

    def find(self, document: Document) -> Own | str:
        """Or else the reason why not. Where equal documents do not share answers, each is found in its turn."""
        found, labelling = self._like(document), self._labelling
        if not found:
            return UNKNOWN_TEXT
        if labelling.show and len({self._key(own.document, labelling.show) for own in found}) > 1:
            return AMBIGUOUS
        turn = self._uses[found[0].first_unit]
        self._uses[found[0].first_unit] += 1
        return found[turn % len(found)]
