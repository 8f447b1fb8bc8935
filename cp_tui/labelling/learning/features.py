"""What is known of each unit before anyone judges it, small enough to keep for millions."""

import io
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.study.labelling.corpus import Block, Labelling

NO_LABEL = -1
_STEPS_IN_A_NAT = 16
_MOST_CANDIDATES = 17


class Features(NamedTuple):
    """Each array has a row for each unit."""

    candidates: np.ndarray  # label numbers, the model's likeliest first
    surprise: np.ndarray  # -log p of each, in steps
    spelling: np.ndarray  # hashes of the word and of its ending, and then any numbers of the learner's own
    coarse_vectors: np.ndarray
    given: np.ndarray  # the label that it came with, if that is being audited, or a row of them where it has several
    terms: np.ndarray  # a row's words and parts of words, as `tf_idf.py` packs them. It may have no columns.
    told: np.ndarray  # the file's confidence in its own label, as a normal score. It may have no columns.

    @classmethod
    def of(
        cls,
        log_p: np.ndarray,
        vectors: np.ndarray,
        words: Sequence[str],
        given: np.ndarray,
        most: int = _MOST_CANDIDATES,
    ) -> "Features":
        candidates = np.argsort(-log_p, axis=1, kind="stable")[:, :most]
        left_out = (given != NO_LABEL) & (candidates != given[:, None]).all(axis=1)
        candidates[left_out, -1] = given[left_out]
        lower = [word.lower() for word in words]
        return cls(
            candidates.astype(np.uint16),
            _in_steps(np.take_along_axis(log_p, candidates, axis=1)),
            np.array([[zlib.crc32(part.encode()) for part in (word, word[-3:])] for word in lower], dtype=np.uint32),
            coarsened(vectors),
            given.astype(np.int16),
            terms=np.zeros((len(candidates), 0), np.uint32),
            told=np.zeros((len(candidates), 0), np.float16),
        )

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.given)

    @property
    def log_p(self) -> np.ndarray:
        return self.surprise / np.float32(-_STEPS_IN_A_NAT)

    @property
    def vectors(self) -> np.ndarray:
        return self.coarse_vectors / np.float32(127)

    def only(self, units: np.ndarray | slice) -> "Features":
        return Features(*(part[units] for part in self))

    def rescored(self, log_p: np.ndarray) -> "Features":
        """A copy with other probabilities for the same candidates."""
        order = np.argsort(-log_p, axis=1, kind="stable")
        candidates, log_p = (np.take_along_axis(part, order, axis=1) for part in (self.candidates, log_p))
        return self._replace(candidates=candidates, surprise=_in_steps(log_p))

    def relabelled(self, becomes: Sequence[int], added: Mapping[int, np.ndarray], count: int) -> "Features":
        """A copy for `count` labels, of features in which every label is a candidate.

        `becomes` has each old label's new number, or NO_LABEL. `added` has the log odds of new labels on each unit.
        """
        p, numbers = np.zeros((self.count, count + 1), dtype=np.float32), np.array([*becomes, NO_LABEL])
        np.add.at(p, (np.arange(self.count)[:, None], numbers[self.candidates]), np.exp(self.log_p))
        for number, log_odds in added.items():
            p[:, number] += np.exp(log_odds)
        log_p = np.log(p[:, :count].clip(1e-30) / p[:, :count].sum(axis=1, keepdims=True).clip(1e-30))
        in_order = np.tile(np.arange(count, dtype=np.uint16), (self.count, 1))
        return self._replace(candidates=in_order, given=numbers[self.given].astype(np.int16)).rescored(log_p)

    def packed(self) -> bytes:
        buffer = io.BytesIO()
        for part in self:
            np.save(buffer, part, allow_pickle=False)
        return zlib.compress(buffer.getvalue(), 3)

    @classmethod
    def unpacked(cls, content: bytes) -> "Features":
        buffer = io.BytesIO(zlib.decompress(content))
        return cls(*(np.load(buffer, allow_pickle=False) for _ in cls._fields))

    @classmethod
    def joined(cls, parts: Iterable["Features"], count: int | None) -> "Features":
        """If the count of their rows is known, no second copy of them is ever held."""
        if count is None:
            return cls(*map(np.concatenate, zip(*parts, strict=True)))
        whole, start = None, 0
        for part in parts:
            whole = whole or cls(*(np.empty((count, *each.shape[1:]), each.dtype) for each in part))
            for column, each in zip(whole, part, strict=True):
                column[start : start + part.count] = each
            start += part.count
        assert whole and start == count
        return whole


def given_labels(labelling: Labelling, blocks: Iterable[Block]) -> np.ndarray:
    """The number of the label that the file gives each unit. Only an audit reads those."""
    kind, rows, present = labelling.kind, list[list[int]](), labelling.task.labels.all_present
    for document in (each for block in blocks for each in block.documents(labelling.format)):
        in_file = kind.labels_in_file(document) if labelling.audit else [()] * len(document)
        rows += [[labelling.label_ids.index(label) for label in present(labels)] for labels in in_file]
    if kind.mode.picks_one:
        return np.array([row[0] if row else NO_LABEL for row in rows])
    width = max(1, *map(len, rows))
    return np.array([row + [NO_LABEL] * (width - len(row)) for row in rows], dtype=np.int16)


def coarsened(vectors: np.ndarray) -> np.ndarray:
    return np.rint(127 * vectors.clip(-1, 1)).astype(np.int8)


def _in_steps(log_p: np.ndarray) -> np.ndarray:
    return np.rint(-_STEPS_IN_A_NAT * log_p).clip(0, 255).astype(np.uint8)
