"""A model that works without cp-tui: a sentence encoder with a dense head, as a sentence-transformers folder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cp_tui.labelling.learner import Learner, LearnerInputs
from cp_tui.labelling.settings import FOR_A_KEPT_MODEL
from cp_tui.predictors.encoders import sentence_encoder


class DenseHead(NamedTuple):
    weights: np.ndarray  # [dimension, label]
    bias: np.ndarray

    @classmethod
    def fitted(cls, vectors: np.ndarray, labels: np.ndarray, label_count: int) -> "DenseHead":
        centre = vectors.mean(axis=0)
        spread = np.linalg.norm(vectors - centre) / np.sqrt(len(vectors)) or 1
        nothing = np.zeros((len(vectors), label_count), dtype=np.float32)
        seen = LearnerInputs(np.indices(nothing.shape)[1], nothing, nothing, (vectors - centre) / spread)
        _, dense, bias, _ = Learner(seen, np.eye(label_count)[labels], label_count, FOR_A_KEPT_MODEL).weights
        weights = (dense.numpy() / spread).astype(np.float32)
        return cls(weights, (bias.numpy() - centre @ weights).astype(np.float32))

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
    model.save(str(folder), create_model_card=False)
