"""How often one token follows another in the training sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from cp_tui.predictors.core.base import OutputLabels
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.text.sentence import Sentence

_FILE = "word-pairs.npz"


class WordPairs:
    def __init__(self, lexicon: Lexicon, counts: sparse.csr_array) -> None:
        self._tokens = OutputLabels(sorted(lexicon.tag_counts))
        self._counts = counts

    @classmethod
    def build(cls, lexicon: Lexicon, sentences: Iterable[Sentence]) -> "WordPairs":
        numbers = {token: number for number, token in enumerate(sorted(lexicon.tag_counts))}
        pairs = Counter(pair for s in sentences for pair in pairwise(numbers[token.lower()] for token in s.tokens))
        cells = np.array(list(pairs), dtype=np.int32).T
        counts = np.fromiter(pairs.values(), dtype=np.int32)
        return cls(lexicon, sparse.csr_array((counts, tuple(cells)), shape=(len(numbers), len(numbers))))

    @classmethod
    def load(cls, lexicon: Lexicon, folder: Path) -> "WordPairs":
        return cls(lexicon, sparse.load_npz(folder / _FILE))

    def save(self, folder: Path) -> None:
        sparse.save_npz(folder / _FILE, self._counts)

    def tables(self, words: OutputLabels) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Counts of each word after each token, and before it. The last row stands for any other token."""
        columns = map(words.position, self._tokens)
        known = [(row, column) for row, column in enumerate(columns) if column is not None]
        size = len(self._tokens)
        choose = sparse.csr_array((np.ones(len(known), np.float32), tuple(np.array(known).T)), shape=(size, len(words)))
        after, before = (sparse.csr_array(side.astype(np.float32) @ choose) for side in (self._counts, self._counts.T))
        for table in (after, before):
            table.resize(size + 1, len(words))
        return after, before

    def rows(self, tokens: Sequence[str]) -> list[int]:
        positions = (self._tokens.position(token.lower()) for token in tokens)
        return [len(self._tokens) if position is None else position for position in positions]
