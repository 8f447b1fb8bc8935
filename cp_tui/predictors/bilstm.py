"""Predictions from a trained BiLSTM."""

import gzip
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from cp_tui.predictors.base import Predictor
from cp_tui.predictors.bilstm_network import BiLstm
from cp_tui.predictors.devices import load_weights
from cp_tui.predictors.lexicon import Lexicon
from cp_tui.predictors.model import Model
from cp_tui.text.query import Query

_FEATURES_FILE = "features.txt.gz"


def save_feature_names(names: Sequence[str], folder: Path) -> None:
    (folder / _FEATURES_FILE).write_bytes(gzip.compress("\n".join(names).encode(), mtime=0))


def word_prior(lexicon: Lexicon) -> torch.Tensor:
    """Log counts, discounted so that words unseen in training keep a share."""
    counts = torch.tensor([lexicon.count(word) for word in lexicon.words], dtype=torch.float32)
    counts = (counts - 0.3).clamp(min=0.2)
    counts[len(counts) - len(lexicon.derived) :] = 0.08
    return counts.log()


class BiLstmPredictor(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._device = device
        self._lexicon = model.lexicon or Lexicon.load(model.folder, model.tags)
        self.words = self._lexicon.words
        names = gzip.decompress((model.folder / _FEATURES_FILE).read_bytes()).decode().split("\n")
        self._network = BiLstm(names, len(model.tags.names))
        load_weights(self._network, model.folder)
        self._network.to(self._device)

    @cached_property
    def _word_table(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Output vectors are the input embeddings, so a word with none of its own still has its affixes."""
        vectors = self._network.features(self._network.feature_ids(self.words))
        return vectors, word_prior(self._lexicon).to(self._device)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        by_length = defaultdict(list)
        for number, query in enumerate(queries):
            by_length[len(query.tokens)].append(number)
        results: dict[int, np.ndarray] = {}
        for numbers in by_length.values():
            results.update(zip(numbers, self._same_length(head, [queries[n] for n in numbers]), strict=True))
        return [results[number] for number in range(len(queries))]

    def _same_length(self, head: str, queries: list[Query]) -> list[np.ndarray]:
        network = self._network
        tokens = [token for query in queries for token in query.tokens]
        sentences = torch.arange(len(tokens), device=self._device).view(len(queries), -1)
        states = network(network.spell(tokens), sentences)
        rows = [row for row, query in enumerate(queries) for _ in query.asked]
        columns = [token for query in queries for token in query.asked]
        if head == "pos-visible":
            logits = network.visible_tag(states.at_tokens()[:, rows, columns])
        elif head == "pos":
            logits = network.masked_tag(states.around_tokens()[:, rows, columns])
        else:
            context = network.masked_word(states.around_tokens()[:, rows, columns])
            logits = torch.nn.functional.linear(context, *self._word_table)
        parts = logits.log_softmax(dim=1).cpu().split([len(query.asked) for query in queries])
        return [part.numpy() for part in parts]
