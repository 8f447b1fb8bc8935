"""The answers that `simulate` gives: a file's labels or votes, with any slips."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cp_tui.annotation.answers import SKIPPED, Answer, Entities, read_answer
from cp_tui.errors import CpTuiError
from cp_tui.formats import format_for
from cp_tui.formats.base import Document
from cp_tui.formats.marked.sentences import entities_of
from cp_tui.notices import Listener, listening
from cp_tui.seeding import uniform
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text.display import shortened

_NO_LETTER = re.compile(r"[\W_]")


class KnownAnswers:
    """The file may have more documents than the corpus, in any order. A unit with no label is skipped."""

    def __init__(self, study: Study, labelling: Labelling, file: Path, how: ReadOptions, slips: float) -> None:
        self._labels, self._slips, self._seed = labelling.task.labels, slips, study.settings.seed
        self._kind = labelling.kind
        self.has_votes, self.lacking = False, 0  # The second counts the opinions for which there was no vote.
        stored_as, by_parts, by_letters = format_for(file, labelling.task), defaultdict(list), defaultdict(list)
        with listening(Listener()):  # What `label` says about a file is of no use here.
            documents = list(stored_as.read(file, labelling.task, replace(how, several=labelling.several), True))
        for document in documents:
            by_parts[tuple(document.parts)].append(document)
            by_letters[_letters(document)].append(document)
            self.has_votes = self.has_votes or stored_as.has_votes(document, how)
        self._cells: list[Sequence[str]] = []
        for number, document in enumerate(corpus.documents(study, labelling), start=1):
            uses = by_parts.get(tuple(document.parts))
            if not uses and labelling.noun == "sentence":
                uses = by_letters.get(_letters(document))
            if not uses:
                raise _lacking(file, labelling, number, document)
            chosen = uses if self.has_votes else [uses.pop(0) if len(uses) > 1 else uses[0]]
            self._cells += zip(*(self._cells_for(document, each) for each in chosen), strict=True)

    def _cells_for(self, document: Document, known: Document) -> list[str]:
        """Entities are moved to the same characters of the study's own sentence, whose spacing may differ."""
        cells, (theirs, *_), (ours, *_) = known.labels_in(self._labels.column), known.parts, document.parts
        if self._kind.answer_type is not Entities or theirs == ours or not cells[0]:
            return cells
        visible = ([at for at, character in enumerate(text) if not character.isspace()] for text in (theirs, ours))
        moved, answer = dict(zip(*visible, strict=False)), read_answer(cells[0])
        assert isinstance(answer, Entities)
        if "".join(theirs.split()) != "".join(ours.split()):
            return [""]
        return [entities_of(ours, ((moved[it.start], moved[it.end - 1] + 1, it.label) for it in answer.entities)).key]

    def differing(self, repeats: Mapping[int, int]) -> int:
        return sum(self._cells[unit] != self._cells[first] for unit, first in repeats.items())

    def opinion(self, unit: int, number: int) -> Answer:
        """A unit's opinions are numbered from 0. Each is fixed by the seed, whenever it is asked for."""
        cells, vote = self._cells[unit], number if self.has_votes else 0
        self.lacking += vote >= len(cells)
        key = self._labels.stored(cells[vote]) if vote < len(cells) else None
        if not (answer := self._kind.answer(key) if key else None):
            return SKIPPED
        if self._slips and uniform("slips", self._seed, unit, number) < self._slips:
            return self._kind.slipped(answer, uniform("slip", self._seed, unit, number))
        return answer


def _letters(document: Document) -> str:
    """Files of entities differ in their spacing and their division into words, which make no difference to these."""
    return _NO_LETTER.sub("", "".join(document.parts))


def _lacking(file: Path, labelling: Labelling, number: int, document: Document) -> CpTuiError:
    noun, start = labelling.format.document, shortened(" ".join(document.parts), 60)
    return CpTuiError(
        f"{file} lacks {noun} {number:,} of {labelling.file}, which starts: {start}",
        f"\nIt must hold every {noun}, with the same words. If `label` was given --columns, give it here too.",
    )
