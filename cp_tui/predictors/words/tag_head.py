"""Tags from a transformer's vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cp_tui.predictors.recurrent.bilstm_network import LayerMix
from cp_tui.text.query import Query

_SHAPES = 3


class TagHead(nn.Module):
    """A dense head over a learned mix of layers corrects a prior over tags. Untrained, it returns that prior."""

    def __init__(self, layers: int, width: int, hidden: int, tags: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.mix = LayerMix(layers)
        self.prior_weight = nn.Parameter(torch.ones(()))
        output = nn.Linear(hidden, tags)
        nn.init.zeros_(output.weight)
        nn.init.zeros_(output.bias)
        self.dropout = nn.Dropout(dropout)
        self.dense = nn.Sequential(nn.Linear(width + tags + _SHAPES, hidden), nn.GELU(), output)

    def forward(self, vectors: Tensor, prior: Tensor, shapes: Tensor) -> Tensor:
        mixed = self.mix(nn.functional.layer_norm(vectors.float(), vectors.shape[-1:]).transpose(0, 1))
        # The prior and shapes are scaled up, or the hundreds of normalised inputs beside them would drown them.
        correction = self.dense(torch.cat([self.dropout(mixed), 5 * prior, 5 * shapes], dim=1))
        return (correction + self.prior_weight * (prior + 1e-7).log()).log_softmax(dim=1)


def shapes(asked: Sequence[tuple[Query, int]], device: torch.device) -> Tensor:
    """Returns features of each token's letter case, which an uncased model never sees, and of being first."""
    tokens = [(query.tokens[place], place) for query, place in asked]
    rows = [[token[0].isupper(), token.isupper(), place == 0] for token, place in tokens]
    return torch.tensor(rows, dtype=torch.float32, device=device)
