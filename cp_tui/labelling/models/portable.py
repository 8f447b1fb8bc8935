"""A model that works without cp-tui: a sentence encoder with a dense head, as a sentence-transformers folder."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cp_tui.labelling.learning.learner import Learner, LearnerInputs
from cp_tui.labelling.learning.settings import FOR_A_KEPT_MODEL
from cp_tui.predictors.encoders import fetching, sentence_encoder

_SETTINGS_FILES = {
    "Transformer": "sentence_bert_config.json",
    "Pooling": "config.json",
    "Normalize": "config.json",
    "Dense": "config.json",
}
_OLDER_NAMES = {"embedding_dimension": "word_embedding_dimension"}
# Version 5 has no such settings, and always works in this way.
_IMPLIED = [
    ("transformer_task", "feature-extraction"),
    ("modality_config", {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}),
    ("module_output_name", "token_embeddings"),
    ("module_input_name", "sentence_embedding"),
    ("module_output_name", "sentence_embedding"),
]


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
    _write_as_version_5_does(folder, model.max_seq_length)


def _write_as_version_5_does(folder: Path, longest: int) -> None:
    """sentence-transformers 6 reads the names and settings of version 5, which does not read those of 6."""
    modules = fetching.settings_in(folder, "modules.json")
    for module in modules:
        kind = module["type"].rpartition(".")[2]
        if kind not in _SETTINGS_FILES:
            continue
        module["type"] = f"sentence_transformers.models.{kind}"
        file = folder / module["path"] / _SETTINGS_FILES[kind]
        settings = fetching.settings_in(file.parent, file.name)
        older = {_OLDER_NAMES.get(name, name): it for name, it in settings.items() if (name, it) not in _IMPLIED}
        if kind == "Transformer":
            older["max_seq_length"] = longest
        file.write_text(json.dumps(older, indent=2), encoding="utf-8")
    (folder / "modules.json").write_text(json.dumps(modules, indent=2), encoding="utf-8")
