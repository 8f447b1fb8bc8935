"""What a corpus is, and its fixed division into training, development, calibration and test sentences."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.tasks.label_sets import ClosedLabels, LabelSet
from cp_tui.text.sentence import Sentence


@dataclass(frozen=True)
class Splits:
    """Each part is in random order, so its first N sentences are a random sample."""

    test: list[Sentence]
    calibration: list[Sentence]
    development: list[Sentence]
    training: list[Sentence]


class Corpus(ABC):
    name: str  # Recipes and calibrations use this name.
    title: str  # Messages and the sources of items use this title.
    tags: ClosedLabels
    held_out: tuple[int, int, int]  # how many sentences go to test, calibration and development
    has_sentences = True  # Without any, a study's first calibration rests on its own items' known answers.
    is_known_text = True  # Everyone has the same sentences, so a claim can be about text like them.

    @abstractmethod
    def sentences(self) -> Sequence[Sentence]:
        """Returns the sentences in reading order, numbered from 0."""

    def from_file(self, file: Path) -> "Corpus":
        raise CpTuiError(f"This recipe trains on {self.title}, and takes no file.", "Leave out --from.")

    def knows(self, labels: LabelSet) -> bool:
        return labels is self.tags or labels.in_any_corpus

    def splits(self, by: str = "sentence") -> Splits:
        """Divide by "sentence", or by "document" so that no text has sentences in two parts."""
        sentences, known = self.sentences(), self._known_splits.get(by)
        if not known or known[0] is not sentences:
            known = self._known_splits[by] = sentences, self._divided(sentences, by)
        return known[1]

    @cached_property
    def _known_splits(self) -> dict[str, tuple[Sequence[Sentence], Splits]]:
        """Splits are remembered, since one command asks several times and dividing takes a good part of a second."""
        return {}

    def _divided(self, sentences: Sequence[Sentence], by: str) -> Splits:
        seed = f"{self.name}-split"
        ordered = [sentences[number] for number in shuffled(range(len(sentences)), seed)]
        groups = [sentence.document if by == "document" else sentence.number for sentence in ordered]
        sizes = Counter(groups)
        part_of = {}
        part = filled = 0
        for group in shuffled(sizes, seed):
            part_of[group] = part
            filled += sizes[group]
            if part < len(self.held_out) and filled >= self.held_out[part]:
                part, filled = part + 1, 0
        parts: list[list[Sentence]] = [[], [], [], []]
        for sentence, group in zip(ordered, groups, strict=True):
            parts[part_of[group]].append(sentence)
        return Splits(*parts)
