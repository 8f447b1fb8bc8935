"""A model that works without cp-tui: a sentence encoder with a dense head, as a sentence-transformers folder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cp_tui.labelling.learning.learner import Learner, LearnerInputs
from cp_tui.labelling.learning.settings import FOR_A_KEPT_MODEL
from cp_tui.predictors.encoders import sentence_encoder


class DenseHead(NamedTuple):
    weights: np.ndarray  # [dimension, label]
    bias: np.ndarray

    @classmethod
    def fitted(cls, vectors: np.ndarray, wanted: np.ndarray, independent: bool = False) -> "DenseHead":
        """`wanted` marks each vector's labels. If they are `independent`, each gets log odds of its own."""
        centre = vectors.mean(axis=0)
        spread = np.linalg.norm(vectors - centre) / np.sqrt(len(vectors)) or 1
        nothing = np.zeros(wanted.shape, dtype=np.float32)
        seen = LearnerInputs(np.indices(nothing.shape)[1], nothing, nothing, (vectors - centre) / spread)
        settings = FOR_A_KEPT_MODEL._replace(independent=True, bias_scale=3) if independent else FOR_A_KEPT_MODEL
        _, dense, bias, *_ = Learner(seen, wanted, wanted.shape[1], settings).weights
        weights = (dense / spread).astype(np.float32)
        return cls(weights, (bias - centre @ weights).astype(np.float32))

    def best(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors @ self.weights + self.bias).argmax(axis=1)


def save(encoder: str, head: DenseHead, folder: Path) -> None:
    """The head takes vectors of length one, and gives a logit for each label."""
    from sentence_transformers.sentence_transformer.modules import Dense, Normalize

    model = sentence_encoder.load(encoder)
    if not isinstance(model[-1], Normalize):
        model.append(Normalize())
    weights, bias = torch.from_numpy(head.weights.T.copy()), torch.from_numpy(head.bias)
    model.append(
        Dense(*head.weights.shape, activation_function=torch.nn.Identity(), init_weight=weights, init_bias=bias)
    )
    sentence_encoder.save(model, folder)
