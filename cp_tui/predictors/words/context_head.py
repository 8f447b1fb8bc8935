"""The few weights that add contractions to a model's words, and favour the words of a document."""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.predictors.core.base import OutputLabels
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.text.context import Context
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.query import Query

_BUCKETS, _WIDTH = 2**13, 16
_STEPS = (-2, -1, 1, 2)
_HINTS = 5
_ENDING = re.compile(r"(?<=\w{3})(?:i?es|i?ed|ing|ly|[esy])$")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


def neighbour_features(blanks: Sequence[tuple[Query, int]]) -> Tensor:
    """Returns a [blank, feature] table of hashes of the tokens near each blank, and of their endings."""
    rows = []
    for query, token in blanks:
        near = [query.tokens[token + step] if 0 <= token + step < len(query.tokens) else "" for step in _STEPS]
        names = [f"{step} {word.lower()}" for step, word in zip(_STEPS, near, strict=True)]
        names += [f"before -{near[1][-2:]}", f"after -{near[2][-2:]}", f"last {query.tokens[-1]}"]
        rows.append([zlib.crc32(name.encode(errors="replace")) % _BUCKETS for name in names])
    return torch.tensor(rows)


class DocumentFeatures(NamedTuple):
    """The features of words that occur in the document in any form. All counts are logarithms."""

    log_p: np.ndarray
    in_document: np.ndarray
    forms_in_document: np.ndarray
    before: np.ndarray  # the count in the passage before the sentence
    after: np.ndarray
    in_training: np.ndarray
    document_length: np.ndarray


@functools.lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    """Strips a word's ending. All contractions share one stem, since a writer who uses some will use others."""
    return "'" if word in CONTRACTIONS else _ENDING.sub("", word)


def _tally(labels: OutputLabels, names: Iterable[str], counts: Iterable[int]) -> np.ndarray:
    """Returns the total count of each label, followed by one total for all other names."""
    positions = [len(labels) if (position := labels.position(name)) is None else position for name in names]
    return np.bincount(np.array(positions, dtype=int), list(counts), minlength=len(labels) + 1)


class DocumentWords:
    def __init__(self, words: OutputLabels, lexicon: Lexicon) -> None:
        self._words = words
        self._in_training = np.log1p([lexicon.count(word) for word in words])
        stems = list(map(_stem, words))
        self._stems = OutputLabels(dict.fromkeys(stems))
        self._stem_of = np.array(list(map(self._stems.position, stems)))

    def features(self, context: Context, log_p: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the positions of the words that the document has in any form, and a row of features for each."""
        counts = context.counts
        by_word = _tally(self._stems, map(_stem, counts), counts.values())[self._stem_of]
        positions = np.flatnonzero(by_word)
        tables = (counts, *(Counter(_WORD.findall(side.lower())) for side in (context.before, context.after)))
        own, before, after = (_tally(self._words, table, table.values())[positions] for table in tables)
        features = DocumentFeatures(
            log_p=log_p.numpy()[positions].clip(min=-20) / 4 + 2.5,
            in_document=np.log1p(own) * 2,
            forms_in_document=np.log1p(by_word[positions] - own),
            before=np.log1p(before) * 2,
            after=np.log1p(after) * 2,
            in_training=self._in_training[positions] / 2 - 2,
            document_length=np.full(len(positions), np.log1p(sum(counts.values())) / 2 - 3),
        )
        return torch.from_numpy(positions), torch.from_numpy(np.stack(features, axis=1).astype(np.float32))


class ContextHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # This gives each contraction's log odds against all other words, from the tokens around a blank.
        self.odds = nn.Sequential(
            nn.EmbeddingBag(_BUCKETS, _WIDTH, mode="sum"), nn.Tanh(), nn.Linear(_WIDTH, len(CONTRACTIONS))
        )
        # These weigh the odds, a constant and the member's hints, with one row for "n't" and one for the rest.
        self.contraction_weights = nn.Parameter(torch.eye(1, 2 + _HINTS).repeat(2, 1))
        self.boost = nn.Sequential(nn.Linear(len(DocumentFeatures._fields), _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 1))
        self.tag_weights = nn.Parameter(torch.tensor([1.0, 0.0, 0.0]))

    def contraction_shares(self, neighbours: Tensor, hints: Tensor) -> Tensor:
        """Returns the log-probability of all other words together, followed by that of each contraction."""
        odds = self.odds(neighbours)[:, :, None]
        weights = self.contraction_weights[[int(not word.endswith("n't")) for word in CONTRACTIONS]]
        logits = (torch.cat([odds, torch.ones_like(odds), hints], dim=2) * weights).sum(dim=2)
        return nn.functional.pad(logits, (1, 0)).log_softmax(dim=1)

    def tags(self, views: Tensor) -> Tensor:
        return (views @ self.tag_weights).log_softmax(dim=1)
