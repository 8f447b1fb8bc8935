"""Phrases for a run of blanks, from each blank's word probabilities."""

import numpy as np

from cp_tui.predictors.core.base import Distribution, OutputLabels

# A model produces only its best phrases. Any other answer is out of reach and scores infinity,
# which keeps set sizes exact without counting through billions of word triples.
MOST_PHRASES = 20_000


class Phrases:
    def __init__(self, words: OutputLabels, rows: np.ndarray) -> None:
        self._words = words
        self._rows = rows

    def __getitem__(self, position: int) -> str:
        return " ".join(self._words[word] for word in self._rows[position].tolist())

    def position(self, label: str) -> int | None:
        wanted = [self._words.position(word) for word in label.split(" ")]
        if len(wanted) != self._rows.shape[1] or None in wanted:
            return None
        matches = np.flatnonzero((self._rows == wanted).all(axis=1))
        return int(matches[0]) if len(matches) else None


def best_phrases(words: OutputLabels, word_scores: np.ndarray, most: int = MOST_PHRASES) -> Distribution:
    """The `most` phrases with the smallest sum of word scores."""
    rows = np.zeros((1, 0), dtype=np.int64)
    scores = np.zeros(1, dtype=np.float32)
    for blank in word_scores:
        order = np.argsort(blank)[:most]
        # The i-th prefix with the j-th word has i * j - 1 pairs ahead of it, so only i * j <= most can win.
        counts = np.minimum(most // np.arange(1, len(scores) + 1), len(order))
        prefix = np.repeat(np.arange(len(scores)), counts)
        word = order[np.arange(len(prefix)) - np.repeat(np.cumsum(counts) - counts, counts)]
        sums = scores[prefix] + blank[word]
        kept = np.argpartition(sums, min(most, len(sums)) - 1)[:most]
        kept = kept[np.argsort(sums[kept])]
        rows, scores = np.column_stack([rows[prefix[kept]], word[kept]]), sums[kept]
    return Distribution(Phrases(words, rows), scores)
