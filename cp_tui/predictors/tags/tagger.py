"""Tags for words in view, from a small head on a frozen multilingual encoder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn

from cp_tui.predictors.core.base import CorpusInParts, CorpusReader, Predictor, TokenOutputs
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.encoder import Encoder, encoder_under, stacked
from cp_tui.predictors.tags.anchors import Alignment, Survey
from cp_tui.text.query import Query

_ALIGNMENT = "alignment.safetensors"
_ANCHOR_SHARE = 0.3


class TaggerConfig(msgspec.Struct, frozen=True):
    base: str
    base_digest: str
    layers: list[int]
    hidden: int
    anchors: int


class TaggerHead(nn.Module):
    """A linear and a dense head, trained apart and averaged. The linear one travels better between languages."""

    centre: Tensor
    scale: Tensor
    anchors: Tensor

    def __init__(self, width: int, config: TaggerConfig, tags: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("anchors", torch.zeros(config.anchors, width))
        self.dropout = nn.Dropout(0.5)
        self.linear = nn.Linear(width, tags)
        self.dense = nn.Sequential(nn.Linear(width, config.hidden), nn.GELU(), nn.Linear(config.hidden, tags))

    def forward(self, standardised: Tensor) -> Tensor:
        """Returns the logits of the linear head and of the dense head, stacked."""
        vectors = self.dropout(standardised)
        return torch.stack([self.linear(vectors), self.dense(vectors)])


def word_vectors(encoder: Encoder, layers: Sequence[int], queries: Sequence[Query]) -> np.ndarray:
    """Returns each asked word's mean vector over its pieces and the layers. Spaces keep words from sharing a piece."""
    inputs = encoder.pieces([Query.from_words(query.words).asking(query.asked) for query in queries])
    return stacked(encoder.encode(inputs, layers, "-words", lambda arrays: (arrays[0].mean(axis=1),))).numpy()


def asked_words(queries: Sequence[Query]) -> list[str]:
    return [query.text[slice(*query.spans[token])] for query in queries for token in query.asked]


class Tagger(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._config = config = model.read_config(TaggerConfig)
        self._encoder = encoder_under(model, config.base, config.base_digest)
        head = load_weights(TaggerHead(self._encoder.width, config, len(model.tags.ids)), model.folder)
        self._centre, self._scale, self._anchors = (each.numpy() for each in (head.centre, head.scale, head.anchors))
        self._head = head.to(device)

    @property
    def queries_at_once(self) -> int:
        return self._encoder.queries_at_once

    def vectors(self, queries: Sequence[Query]) -> np.ndarray:
        return (word_vectors(self._encoder, self._config.layers, queries) - self._centre) / self._scale

    @torch.inference_mode()
    def tags(self, vectors: np.ndarray) -> Tensor:
        return self._head(torch.from_numpy(vectors).to(self._encoder.device)).mean(dim=0).log_softmax(dim=1).cpu()

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return by_query([self.tags(self.vectors(queries))], queries)

    def _survey(self, text: CorpusInParts) -> Survey:
        survey = Survey((word for part in text("") for word in asked_words(part)), self._encoder.width)
        for part in text("Reading the text"):
            survey.add(asked_words(part), self.vectors(part))
        return survey

    def save_alignment(self, text: CorpusInParts, folder: Path) -> None:
        alignment = self._survey(text).alignment(self._anchors)
        save_file({name: part.astype(np.float16) for name, part in alignment._asdict().items()}, folder / _ALIGNMENT)

    def reader(self, head: str, text: CorpusInParts, dimensions: int) -> CorpusReader:
        survey = self._survey(text)
        alignment, directions = survey.alignment(self._anchors), survey.main_directions(dimensions)

        def read(queries: Sequence[Query]) -> TokenOutputs:
            vectors = self.vectors(queries)
            steadied = survey.towards_anchors(asked_words(queries), vectors, _ANCHOR_SHARE)
            return TokenOutputs(self.tags(alignment(steadied)).numpy(), (vectors - alignment.centre) @ directions)

        return read


class AlignedTagger(Predictor):
    """A tagger whose vectors are first aligned to the language of one study's text."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self._tagger = model.members[0].predictor_as(Tagger)
        saved = load_file(model.folder / _ALIGNMENT)
        self._alignment = Alignment(*(saved[name].astype(np.float32) for name in Alignment._fields))

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return by_query([self._tagger.tags(self._alignment(self._tagger.vectors(queries)))], queries)
