"""Running a batch through a transformer: a packed pass for BERT and RoBERTa, and a padded one for any model."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from cp_tui.predictors.encoders.pieces import Pieces


class _OneDnnLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        if torch.is_grad_enabled():
            return super().forward(inputs)
        return nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


def multiply_with_one_dnn(network: nn.Module) -> None:
    """Makes float32 layers on a CPU use oneDNN, since the default leaves AMD's widest instructions unused."""
    for module in network.modules() if torch.backends.mkldnn.is_available() else ():
        if type(module) is nn.Linear:
            module.__class__ = _OneDnnLinear


class Layout:
    """Where a batch's pieces sit in a padded [sentence, piece] grid and in the packed list of real ones."""

    def __init__(self, batch: Sequence[Pieces], device: torch.device, pad_id: int) -> None:
        self.ids = pad_sequence([torch.tensor(pieces.ids) for pieces in batch], True, pad_id).to(device)
        lengths = torch.tensor([len(pieces.ids) for pieces in batch])
        starts = (lengths.cumsum(0) - lengths).tolist()
        real = torch.arange(self.ids.shape[1]) < lengths[:, None]
        self.real = real.to(device)
        seconds = torch.tensor([pieces.second or len(real[0]) for pieces in batch])
        self.segments = (torch.arange(len(real[0])) >= seconds[:, None]).long().to(device)
        self.real_cells = real.flatten().nonzero().flatten().to(device)
        self.packed_rows = (real.flatten().cumsum(0) - 1).view_as(real).to(device)
        groups = [
            [start + p for p in group] for start, pieces in zip(starts, batch, strict=True) for group in pieces.groups
        ]
        sizes = torch.tensor([len(group) for group in groups])
        self.wanted_rows = torch.tensor([row for group in groups for row in group], device=device)
        self.first_asked = torch.tensor([pieces.groups[0][0] for pieces in batch], device=device)
        self._group_starts = (sizes.cumsum(0) - sizes).to(device)

    def pack(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self.real_cells)

    def pad(self, packed: Tensor) -> Tensor:
        return torch.nn.functional.embedding(self.packed_rows, packed)

    def average(self, wanted: Tensor) -> Tensor:
        rows = torch.arange(len(wanted), device=wanted.device)
        return embedding_bag(rows, wanted.float(), self._group_starts, mode="mean")


def can_pack(network: Any) -> bool:
    return network.config.model_type in ("bert", "roberta", "xlm-roberta") and not network.config.is_decoder


def padded_pass(network: Any, layout: Layout, layers: Sequence[int]) -> Tensor:
    """Returns the wanted vectors as a [vector, layer, width] table, computed by the model's own code."""
    output = network.base_model(input_ids=layout.ids, attention_mask=layout.real.long(), output_hidden_states=True)
    hidden = [*output.hidden_states[:-1], output.last_hidden_state]
    return torch.stack([layout.average(layout.pack(hidden[layer])[layout.wanted_rows]) for layer in layers], dim=1)


def packed_pass(network: Any, layout: Layout, layers: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Returns the vectors of `padded_pass`, and each first asked token's attention averaged over heads and layers.

    Matrix products skip the padding, the pass stops at the last wanted layer, and there the
    feed-forward block runs only for the wanted pieces.
    """
    blocks = network.base_model.encoder.layer[: max(layers)]
    hidden = layout.pack(network.base_model.embeddings(input_ids=layout.ids, token_type_ids=layout.segments))
    wanted = [hidden[layout.wanted_rows]]
    sentences = torch.arange(len(layout.ids), device=hidden.device)
    padding = torch.zeros_like(layout.real, dtype=hidden.dtype).masked_fill(~layout.real, -torch.inf)[:, None, None]
    attention = torch.zeros_like(layout.real, dtype=torch.float32)
    for depth, block in enumerate(blocks, start=1):
        heads = block.attention.self
        queries, keys, values = (
            layout.pad(project(hidden)).unflatten(2, (network.config.num_attention_heads, -1)).transpose(1, 2)
            for project in (heads.query, heads.key, heads.value)
        )
        context = scaled_dot_product_attention(queries, keys, values, attn_mask=padding)
        context = layout.pack(context.transpose(1, 2).flatten(2))
        asking = queries[sentences, :, layout.first_asked][:, :, None] * keys.shape[-1] ** -0.5
        attention += ((asking * keys).sum(-1) + padding[:, 0]).softmax(-1).mean(1)
        last = depth == len(blocks)
        if last:
            context, hidden = context[layout.wanted_rows], hidden[layout.wanted_rows]
        hidden = block.attention.output(context, hidden)
        hidden = block.output(block.intermediate(hidden), hidden)
        wanted.append(hidden if last else hidden[layout.wanted_rows])
    return torch.stack([layout.average(wanted[layer]) for layer in layers], dim=1), attention / len(blocks)
