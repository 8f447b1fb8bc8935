"""SpanBERT's span-boundary head (Joshi et al., arXiv 1907.10529) on a frozen encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.encoder import Encoder, stacked
from cp_tui.predictors.recurrent.bilstm_network import LayerMix
from cp_tui.predictors.words.transformer import TransformerPredictor, blanks_of, in_parts
from cp_tui.tasks.span import LONGEST
from cp_tui.text.query import Query

_POSITION_WIDTH = 64
_HIDDEN = 512


class BoundaryHead(nn.Module):
    """Two layers from the vectors just outside a span, and a word's place in it, to a vector for that word."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.mix = LayerMix(len(encoder.top_layers))
        self.places = nn.Embedding(LONGEST * LONGEST, _POSITION_WIDTH)
        self.layers = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(2 * encoder.width + _POSITION_WIDTH, _HIDDEN),
            nn.GELU(),
            nn.LayerNorm(_HIDDEN),
            nn.Linear(_HIDDEN, encoder.width),
        )

    def forward(self, boundaries: Tensor, places: Tensor) -> Tensor:
        """`boundaries` is [word, side, layer, width]."""
        sides = self.mix(boundaries.float().permute(2, 0, 1, 3)).flatten(1)
        return self.layers(torch.cat([sides, self.places(places)], dim=1))


def word_places(queries: Sequence[Query], device: torch.device) -> tuple[Tensor, Tensor]:
    """Returns for each hidden word its query's number, and one code for its position and its span's length."""
    words = [
        (number, LONGEST * (len(query.asked) - 1) + place)
        for number, query in enumerate(queries)
        for place in range(len(query.asked))
    ]
    numbers, places = torch.tensor(words, device=device).T
    return numbers, places


class SpanPredictor(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._base = model.members[0].predictor_as(TransformerPredictor)
        self.words = self._base.words
        self._head = load_weights(BoundaryHead(self._base.encoder), model.folder).to(device)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        encoder = self._base.encoder
        inputs = [pieces.outside_span() for pieces in encoder.pieces(queries)]
        boundaries = stacked(encoder.encode(inputs, encoder.top_layers), encoder.device).unflatten(0, (-1, 2))
        numbers, places = word_places(queries, encoder.device)
        parts = in_parts(self._head(boundaries[numbers], places), blanks_of(queries), encoder.device)
        return by_query((self._base.words_from(encoder.piece_logits(part), blanks) for part, blanks in parts), queries)
