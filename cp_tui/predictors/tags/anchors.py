"""Aligning a text's vectors with those that a head was trained on, from no labels and no dictionary.

A word's anchor is its mean vector (Schuster et al., arXiv 1902.09492). Anchors of the two texts that are each
other's nearest are taken for translations, and one step of orthogonal Procrustes turns the one onto the other.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.predictors.encoders.vectors import unit_length

_MOST_WORDS = 30_000  # Only this many of the commonest words get an anchor.
_MOST_MATCHED = 3_000
_WORDS_FOR_A_CENTRE = 100
_STIFFNESS = 2.0  # how many pairs' worth of evidence holds each direction where it is


class Alignment(NamedTuple):
    centre: np.ndarray
    rotation: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.rotation


class Survey:
    """A survey adds up a text's vectors, a part at a time, to find its centre, anchors and main directions."""

    def __init__(self, words: Iterable[str], width: int) -> None:
        commonest = Counter(map(str.lower, words)).most_common(_MOST_WORDS)
        self._rows = {word: row for row, (word, _) in enumerate(commonest)}
        self._sums = np.zeros((len(commonest) + 1, width), dtype=np.float32)  # Rarer words share the last row.
        self._counts = np.zeros(len(commonest) + 1)
        self._products = np.zeros((width, width))

    def _rows_of(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._rows.get(word.lower(), -1) for word in words])

    def add(self, words: Sequence[str], vectors: np.ndarray) -> None:
        rows = self._rows_of(words)
        np.add.at(self._sums, rows, vectors)
        np.add.at(self._counts, rows, 1)
        self._products += vectors.T @ vectors

    @property
    def centre(self) -> np.ndarray:
        """The text's mean vector. For a short text it is drawn towards zero, since it says little of the language."""
        count = max(self._counts.sum(), _WORDS_FOR_A_CENTRE)
        return (self._sums.sum(axis=0, dtype=np.float64) / count).astype(np.float32)

    def anchors(self, count: int) -> np.ndarray:
        """Returns the mean vector of each of the `count` commonest words."""
        return (self._sums[:-1][:count] / self._counts[:-1][:count, None]).astype(np.float32)

    def towards_anchors(self, words: Sequence[str], vectors: np.ndarray, share: float) -> np.ndarray:
        """Moves each vector by `share` towards its word's mean, since a word's other uses help to tag this one."""
        rows = self._rows_of(words)
        anchors = np.where(rows[:, None] < 0, vectors, self._sums[rows] / self._counts[rows, None].clip(1))
        return (vectors + share * (anchors - vectors)).astype(np.float32)

    def alignment(self, trained_anchors: np.ndarray) -> Alignment:
        own, theirs = unit_length(self.anchors(_MOST_MATCHED) - self.centre, 1e-6), unit_length(trained_anchors, 1e-6)
        similarity = own @ theirs.T
        nearest = similarity.argmax(axis=1)
        mutual = similarity.argmax(axis=0)[nearest] == np.arange(len(own))
        left, _, right = np.linalg.svd(own[mutual].T @ theirs[nearest[mutual]] + _STIFFNESS * np.eye(own.shape[1]))
        return Alignment(self.centre, (left @ right).astype(np.float32))

    def main_directions(self, count: int) -> np.ndarray:
        """Columns that take centred vectors to their principal components, with a mean squared length of one."""
        centre = self.centre.astype(np.float64)
        variances, directions = np.linalg.eigh(self._products / self._counts.sum() - np.outer(centre, centre))
        length = np.sqrt(max(variances[::-1][:count].sum(), 1e-6))
        return (directions[:, ::-1][:, :count] / length).astype(np.float32)
