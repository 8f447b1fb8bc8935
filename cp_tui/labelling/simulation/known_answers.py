"""The answers that `simulate` gives: a file's labels or votes, with any slips."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cp_tui.annotation.answers import SKIPPED, Answer
from cp_tui.errors import CpTuiError
from cp_tui.formats import format_for
from cp_tui.formats.base import Document
from cp_tui.notices import Listener, listening
from cp_tui.seeding import uniform
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text.display import shortened


class KnownAnswers:
    """The file may have more documents than the corpus, in any order. A unit with no label is skipped."""

    def __init__(self, study: Study, labelling: Labelling, file: Path, how: ReadOptions, slips: float) -> None:
        self._labels, self._slips, self._seed = labelling.task.labels, slips, study.settings.seed
        self._kind = labelling.kind
        self.has_votes, self.lacking = False, 0  # The second counts the opinions for which there was no vote.
        stored_as, by_parts, by_loose_key = format_for(file, labelling.task), defaultdict(list), defaultdict(list)
        with listening(Listener()):  # What `label` says about a file is of no use here.
            documents = list(stored_as.read(file, labelling.task, replace(how, several=labelling.several), True))
        for document in documents:
            by_parts[tuple(document.parts)].append(document)
            loose_key = self._kind.loose_key(document)
            if loose_key:
                by_loose_key[loose_key].append(document)
            self.has_votes = self.has_votes or stored_as.has_votes(document, how)
        self._cells: list[Sequence[str]] = []
        for number, document in enumerate(corpus.documents(study, labelling), start=1):
            uses = by_parts.get(tuple(document.parts)) or by_loose_key.get(self._kind.loose_key(document))
            if not uses:
                raise _lacking(file, labelling, number, document)
            chosen = uses if self.has_votes else [uses.pop(0) if len(uses) > 1 else uses[0]]
            self._cells += zip(*(self._kind.cells_for(document, each) for each in chosen), strict=True)

    def differing(self, repeats: Mapping[int, int]) -> int:
        return sum(self._cells[unit] != self._cells[first] for unit, first in repeats.items())

    def opinion(self, unit: int, number: int) -> Answer:
        """A unit's opinions are numbered from 0. Each is fixed by the seed, whenever it is asked for."""
        cells, vote = self._cells[unit], number if self.has_votes else 0
        self.lacking += vote >= len(cells)
        key = self._labels.stored(cells[vote]) if vote < len(cells) else None
        answer = self._kind.answer(key) if key else None
        if not answer:
            return SKIPPED
        if self._slips and uniform("slips", self._seed, unit, number) < self._slips:
            return self._kind.slipped(answer, uniform("slip", self._seed, unit, number))
        return answer


def _lacking(file: Path, labelling: Labelling, number: int, document: Document) -> CpTuiError:
    noun, start = labelling.format.document, shortened(" ".join(document.parts), 60)
    return CpTuiError(
        f"{file} lacks {noun} {number:,} of {labelling.file}, which starts: {start}",
        f"\nIt must hold every {noun}, with the same words. If they are in another column, name it with --columns.",
    )
