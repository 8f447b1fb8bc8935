"""A whole sentence's label, from a dense head on a transformer's or the BiLSTM's pooled states."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.devices import load_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import Pin
from cp_tui.predictors.encoders.encoder import Encoder, encoder_under
from cp_tui.predictors.recurrent.bilstm import BiLstmPredictor
from cp_tui.text.query import Query

Pooling = Callable[[Sequence[Query]], np.ndarray]


class PooledConfig(msgspec.Struct, frozen=True):
    width: int
    hidden: int
    labels: int
    base: str = ""
    base_digest: str = ""
    layers: list[int] = []
    members: list[Pin] = []  # a BiLSTM, in place of a base


class PooledHead(nn.Module):
    centre: Tensor
    scale: Tensor
    sharpness: Tensor

    def __init__(self, config: PooledConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(config.width))
        self.register_buffer("scale", torch.ones(config.width))
        self.register_buffer("sharpness", torch.ones(()))
        self.dense = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(config.width, config.hidden),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(config.hidden, config.labels),
        )

    def forward(self, vectors: Tensor) -> Tensor:
        return (self.sharpness * self.dense((vectors - self.centre) / self.scale)).log_softmax(dim=1)


def of_transformer(encoder: Encoder, layers: Sequence[int]) -> Pooling:
    return lambda queries: encoder.pooled([query.text for query in queries], layers).reshape(len(queries), -1)


def of_bilstm(member: Model) -> Pooling:
    predictor = member.predictor
    if not isinstance(predictor, BiLstmPredictor):
        raise CpTuiError(f"{member.name} is no BiLSTM.", "Name a transformer's weights as base instead.")
    return predictor.pooled


class Pooled(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        config, self._device = model.read_config(PooledConfig), device
        if config.base:
            self._pool = of_transformer(encoder_under(model, config.base, config.base_digest), config.layers)
        else:
            self._pool = of_bilstm(model.members[0])
        self._head = load_weights(PooledHead(config), model.folder).to(device)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return list(self._head(torch.from_numpy(self._pool(queries)).to(self._device)).cpu().numpy()[:, None])
