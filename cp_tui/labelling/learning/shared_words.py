"""How much of each label's own wording a text has."""

import re
from collections.abc import Sequence

import numpy as np

from cp_tui.study.labelling.corpus import Labelling
from cp_tui.tasks.own_labels import described

_STEM = re.compile(r"([^\W_]{3,5})[^\W_]*")


def shared_words(labelling: Labelling, texts: Sequence[str]) -> np.ndarray:
    """For each [text, label], from 0 to 1, how much of the label's name and description the text has."""
    labels = [set(_STEM.findall(" ".join(each).lower())) for each in described(labelling.task)]
    shares = {stem: np.array([stem in other for other in labels], np.float32) for own in labels for stem in own}
    shares = {stem: having / having.sum() for stem, having in shares.items()}
    found = np.zeros((len(texts), len(labels)), dtype=np.float32)
    for row, text in zip(found, texts, strict=True):
        row += sum(shares[stem] for stem in sorted(shares.keys() & _STEM.findall(text.lower())))
    return np.tanh(found)
