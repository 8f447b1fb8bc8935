"""The fixed division of Brown into training, development, calibration and test sentences."""

from collections import Counter
from dataclasses import dataclass

from cp_tui.corpus import brown
from cp_tui.corpus.brown import Sentence
from cp_tui.seeding import shuffled

_SEED = "brown-split"
_HELD_OUT_SIZES = (5_734, 5_734, 2_000)


@dataclass(frozen=True)
class Splits:
    """Each part is in random order, so its first N sentences are a random sample."""

    test: list[Sentence]
    calibration: list[Sentence]
    development: list[Sentence]
    training: list[Sentence]


def splits(unit: str = "sentence") -> Splits:
    """Divide by "sentence", or by "document" so that no text has sentences in two parts."""
    corpus = brown.sentences()
    ordered = [corpus[number] for number in shuffled(range(len(corpus)), _SEED)]
    groups = [sentence.document if unit == "document" else sentence.number for sentence in ordered]
    sizes = Counter(groups)
    part_of = {}
    part = filled = 0
    for group in shuffled(sizes, _SEED):
        part_of[group] = part
        filled += sizes[group]
        if part < len(_HELD_OUT_SIZES) and filled >= _HELD_OUT_SIZES[part]:
            part, filled = part + 1, 0
    parts: list[list[Sentence]] = [[], [], [], []]
    for sentence, group in zip(ordered, groups, strict=True):
        parts[part_of[group]].append(sentence)
    return Splits(*parts)
