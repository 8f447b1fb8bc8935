"""Predictions from a trained BiLSTM."""

import gzip
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch

from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.recurrent.bilstm_network import BiLstm, States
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
        self._network = load_weights(BiLstm(names, len(model.tags.ids)), model.folder).to(device)

    @cached_property
    def _word_table(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Each word's output vector and prior. Input embeddings serve, so even an unseen word has its affixes."""
        vectors = self._network.features(self._network.feature_ids(self.words))
        return vectors, word_prior(self._lexicon).to(self._device)

    @property
    @torch.inference_mode()
    def word_vectors(self) -> torch.Tensor:
        return self._word_table[0]

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return self._by_length(queries, partial(self._answers, head))

    def pooled(self, queries: Sequence[Query]) -> np.ndarray:
        """Returns for each sentence the mean and the maximum of every layer's states."""

        def pool(_: list[Query], states: States) -> list[np.ndarray]:
            every = states.at_tokens().permute(1, 2, 0, 3).flatten(2)
            return list(torch.cat([every.mean(dim=1), every.amax(dim=1)], dim=1).cpu().numpy())

        return np.array(self._batcher.in_order(queries, partial(self._by_length, read=pool)))

    @torch.inference_mode()
    def _by_length(
        self, queries: Sequence[Query], read: Callable[[list[Query], States], list[np.ndarray]]
    ) -> list[np.ndarray]:
        by_length = defaultdict(list)
        for number, query in enumerate(queries):
            by_length[len(query.tokens)].append(number)
        results: dict[int, np.ndarray] = {}
        for numbers in by_length.values():
            alike = [queries[number] for number in numbers]
            tokens = [token for query in alike for token in query.tokens]
            sentences = torch.arange(len(tokens), device=self._device).view(len(alike), -1)
            states = self._network(self._network.spell(tokens), sentences)
            results.update(zip(numbers, read(alike, states), strict=True))
        return [results[number] for number in range(len(queries))]

    def _answers(self, head: str, queries: list[Query], states: States) -> list[np.ndarray]:
        network = self._network
        rows = [row for row, query in enumerate(queries) for _ in query.asked]
        columns = [token for query in queries for token in query.asked]
        if head == "pos-visible":
            logits = network.visible_tag(states.at_tokens()[:, rows, columns])
        elif head == "pos":
            logits = network.masked_tag(states.around_tokens()[:, rows, columns])
        else:
            context = network.masked_word(states.around_tokens()[:, rows, columns])
            logits = torch.nn.functional.linear(context, *self._word_table)
        return by_query([logits.log_softmax(dim=1)], queries)
