"""Models whose word head was fitted again, on people's answers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.words.transformer import TransformerPredictor
from cp_tui.predictors.words.word_head import WordFeatures, WordHead
from cp_tui.text.query import Query


class RefittedHead(nn.Module):
    """New weights for the word head's features, and a bias for each word."""

    def __init__(self, base: TransformerPredictor) -> None:
        super().__init__()
        self.features = WordHead(0)  # The base keeps each piece's usual probability.
        self.bias = nn.Parameter(torch.zeros(len(base.words)))

    def forward(self, evidence: WordFeatures) -> Tensor:
        return (self.features(evidence) + self.bias).log_softmax(dim=1)


class RefittedWords(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._base = model.members[0].predictor_as(TransformerPredictor)
        self.words = self._base.words
        self._head = load_weights(RefittedHead(self._base), model.folder).to(device)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return by_query(map(self._head, self._base.word_evidence(queries)), queries)


class RescaledHead(nn.Module):
    """A temperature for a model's log-probabilities, and a bias for each word."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.scale = nn.Parameter(torch.ones(1))
        self.bias = nn.Parameter(torch.zeros(words))

    def forward(self, log_p: Tensor) -> Tensor:
        return (self.scale * log_p + self.bias).log_softmax(dim=1)


class RescaledWords(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._base = model.members[0].predictor
        self.words = self._base.words
        self._head = load_weights(RescaledHead(len(self.words)), model.folder)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return [self._head(torch.from_numpy(log_p)).numpy() for log_p in self._base.predict(head, queries)]
