"""A lab's own labels, from how near a text's vector is to each label's, and from whatever has been learned since."""

import re
import zlib
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from safetensors.numpy import load_file
from scipy.special import log_softmax, logsumexp

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.kinds import KINDS, OWN_LABELS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.sentence_encoder import shared_sentence_encoder
from cp_tui.predictors.encoders.vectors import unit_length, widened
from cp_tui.text.query import Query

LEARNED = "learned.safetensors"
_SHARPNESS = 15  # Cosines are multiplied by this to make logits.
_QUERIES_AT_ONCE = 1_024


class OwnLabelsConfig(msgspec.Struct, frozen=True, omit_defaults=True):
    base: str
    base_digest: str
    labels: list[tuple[str, str]]  # each label's name and description
    int8: bool = False  # It is written only if true, so a model in float32 has the checksum that it always had.


def text_hashes(queries: Sequence[Query]) -> np.ndarray:
    return np.array([zlib.crc32(query.marked_text.casefold().encode()) for query in queries], dtype=np.int64)


def _in_words(name: str, description: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\w)[_-]+(?=\w)", " ", name)
    return f"{words}: {description}" if description else words


class OwnLabelsPredictor(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        if model.config.text_preparation < KINDS[OWN_LABELS].text_preparation:
            raise CpTuiError(
                f"This study's {model.name} read texts in another way than today's, so it cannot predict new ones.",
                "Run `cp-tui prepare --task labels --items 0 --update-models`, and then train any adapter again.",
            )
        config = model.read_config(OwnLabelsConfig)
        self._encoder = shared_sentence_encoder(model.catalog, config.base, model.half, config.int8, config.base_digest)
        self.label_vectors = meanings = self._meanings([_in_words(*label) for label in config.labels])
        self._centre = meanings.mean(axis=0)
        self._labels = unit_length(meanings - self._centre)
        self._learned = load_file(model.folder / LEARNED) if (model.folder / LEARNED).exists() else None

    @property
    def queries_at_once(self) -> int:
        return _QUERIES_AT_ONCE

    def _meanings(self, texts: Sequence[str]) -> np.ndarray:
        return unit_length(self._encoder.vectors(texts))

    def overlong(self, queries: Sequence[Query]) -> tuple[int, int]:
        """How many are longer than the model reads, and how many word pieces it does read."""
        encoder = self._encoder
        longest = [max(query.parts, key=len) for query in queries]
        may_be = [text for text in longest if 2 * len(text.encode()) > encoder.longest]
        parts = (encoder.lengths(may_be[at : at + _QUERIES_AT_ONCE]) for at in range(0, len(may_be), _QUERIES_AT_ONCE))
        return sum(length > encoder.longest for part in parts for length in part), encoder.longest

    def vectors(self, queries: Sequence[Query]) -> np.ndarray:
        """Returns each text's vector. For a pair it joins the two texts' mean, their differences and their cosine."""
        first = self._meanings([query.text for query in queries])
        if not any(query.pair for query in queries):
            return first
        second = self._meanings([query.pair or query.text for query in queries])
        likeness = (first * second).sum(axis=1, keepdims=True) - 1
        return np.hstack([unit_length(first + second), (first - second) / 2, np.abs(first - second) / 2, likeness])

    def by_name(self, vectors: np.ndarray) -> np.ndarray:
        """Log-probabilities from the labels' names and descriptions alone."""
        cosines = unit_length(vectors[:, : len(self._centre)] - self._centre) @ self._labels.T
        return log_softmax(_SHARPNESS * cosines, axis=1)

    def log_p(self, vectors: np.ndarray) -> np.ndarray:
        learned = self._learned
        if not learned:
            return self.by_name(vectors)
        correction = widened(vectors, len(learned["dense"])) @ learned["dense"] + learned["bias"]
        named = self.by_name(vectors)
        logits = learned["trust"] * named + correction
        if "by_name" not in learned:
            return log_softmax(logits, axis=1)
        taught = ~learned["by_name"]  # These share whatever probability their names give them together.
        named[:, taught] = log_softmax(logits[:, taught], axis=1) + logsumexp(named[:, taught], axis=1, keepdims=True)
        return named

    def has_learned_from(self, queries: Sequence[Query]) -> np.ndarray:
        return np.isin(text_hashes(queries), self._learned["texts"] if self._learned else [])

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return list(self.log_p(self.vectors(queries)).astype(np.float32)[:, None])
