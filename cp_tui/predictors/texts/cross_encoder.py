"""A lab's own labels for pairs, from a cross-encoder that reads both texts together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file
from scipy.special import log_softmax

from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import PAIRS
from cp_tui.predictors.encoders.vectors import unit_length
from cp_tui.predictors.texts.label_similarity import LEARNED, OwnLabelsConfig, OwnLabelsPredictor
from cp_tui.text.query import Query

_LOGIT_SCALE = 0.05  # It keeps the head's logits from swamping a vector of length one.
_SAME_START = 6  # so that "entails" and "contradictory" mean the model's own labels


class CrossEncoder(OwnLabelsPredictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        config = model.read_config(OwnLabelsConfig)
        self._model = shared_headed(model.catalog, config.base, PAIRS, config.base_digest)
        theirs = [name.lower()[:_SAME_START] for name in self._model.names]
        self._same = np.array([[name.lower()[:_SAME_START] == it for name, _ in config.labels] for it in theirs], float)
        self._learned = load_file(model.folder / LEARNED) if (model.folder / LEARNED).exists() else None

    @property
    def queries_at_once(self) -> int:
        return 512

    def _encoded(self, queries: Sequence[Query], **options: object) -> dict:
        return self._model.encoded([query.text for query in queries], [query.pair for query in queries], **options)

    def overlong(self, queries: Sequence[Query]) -> tuple[int, int]:
        may_be = [query for query in queries if len(query.marked_text.encode()) > self._model.longest]
        lengths = (len(self._encoded([query])["input_ids"][0]) for query in may_be)
        return sum(length > self._model.longest for length in lengths), self._model.longest

    def vectors(self, queries: Sequence[Query]) -> np.ndarray:
        """The last layer's opening state and its mean state, and then the head's own logits."""

        def keep(output: Any, row: int, length: int) -> tuple[torch.Tensor, ...]:
            last = output.hidden_states[-1][row]
            return last[0], last[:length].mean(0), output.logits[row]

        found = self._model.run(self._encoded(queries, truncation=True, max_length=self._model.longest), keep)
        opening, mean, logits = map(np.stack, zip(*found, strict=True))
        return np.hstack([unit_length(opening), unit_length(mean), _LOGIT_SCALE * logits]) / 2**0.5

    def by_name(self, vectors: np.ndarray) -> np.ndarray:
        """A label that is named like one of the model's own starts from its logit, and any other from nothing."""
        return log_softmax(vectors[:, -len(self._same) :] * 2**0.5 / _LOGIT_SCALE @ self._same, axis=1)
