"""A BERT's layers with their matrix products in 8-bit integers, which a CPU computes twice as fast as float32.

Each piece's vector is rounded on a scale of its own, so a text's result does not depend on the rest of its batch.
A device without fast integers multiplies the same whole numbers in float32, so every host has the same precision.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, scaled_dot_product_attention

_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63  # Without VNNI, two products are added in 16 bits, and larger weights would overflow that.
_ZERO = 128  # oneDNN is quickest with unsigned inputs, so this stands for zero.


def has_fast_integers(device: torch.device) -> bool:
    has_the_instructions = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and has_the_instructions and hasattr(torch.ops.onednn, "qlinear_pointwise")


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Turns `rows` into whole numbers up to `largest` in size. Returns them, and what a step is worth in each row."""
    sizes = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    steps = sizes.clamp_(min=1e-12) / largest
    return rows.mul_(steps.reciprocal()).round_(), steps


class Int8Linear:
    """One or more linear layers with the same input, whose outputs lie side by side.

    It calls oneDNN on plain integer tensors, since PyTorch has deprecated torch.ao and its quantized tensors.
    """

    def __init__(self, *layers: nn.Linear) -> None:
        self._bias = torch.cat([layer.bias.detach() for layer in layers])
        self._weights, steps = _rounded(torch.cat([layer.weight.detach() for layer in layers]), _LARGEST_WEIGHT)
        self._weight_steps = steps.flatten()
        self._is_fast = has_fast_integers(self._weights.device)
        if self._is_fast:
            self._weights = torch.ops.onednn.qlinear_prepack(self._weights.to(torch.int8), None)
            self._weight_zeros = torch.zeros(len(steps), dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        """It overwrites `inputs`, since large new tensors would keep taking fresh pages from the kernel."""
        whole_numbers, steps = _rounded(inputs, _LARGEST_INPUT)
        products = self._multiplied(whole_numbers)
        return torch.addcmul(self._bias, products, steps, out=products)

    def _multiplied(self, whole_numbers: Tensor) -> Tensor:
        if not self._is_fast:
            return linear(whole_numbers, self._weights).mul_(self._weight_steps)
        unsigned = whole_numbers.to(torch.int8).view(torch.uint8).add_(_ZERO)  # The sum wraps around.
        return torch.ops.onednn.qlinear_pointwise(
            unsigned,
            x_scale=1.0,
            x_zero_point=_ZERO,
            qw=self._weights,
            w_scale=self._weight_steps,
            w_zero_point=self._weight_zeros,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )


class _Layer:
    def __init__(self, block: Any) -> None:
        heads = block.attention.self
        self._heads = heads.num_attention_heads
        self._project = Int8Linear(heads.query, heads.key, heads.value)
        self._mix, self._first_norm = Int8Linear(block.attention.output.dense), block.attention.output.LayerNorm
        self._widen = Int8Linear(block.intermediate.dense)
        self._narrow, self._second_norm = Int8Linear(block.output.dense), block.output.LayerNorm

    def __call__(self, hidden: Tensor, grids: Sequence[Tensor]) -> Tensor:
        context = torch.cat([self._attend(group) for group in _in_groups(self._project(hidden.clone()), grids)])
        hidden = self._first_norm(self._mix(context).add_(hidden))
        widened = torch.ops.aten.gelu_(self._widen(hidden.clone()))
        return self._second_norm(self._narrow(widened).add_(hidden))

    def _attend(self, group: Tensor) -> Tensor:
        queries, keys, values = group.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2).flatten(0, 1)


def _in_groups(rows: Tensor, grids: Sequence[Tensor]) -> list[Tensor]:
    """Turns a row for each piece into a [text, piece, width] table for each grid of ids."""
    parts = rows.split([grid.numel() for grid in grids])
    return [part.unflatten(0, grid.shape) for part, grid in zip(parts, grids, strict=True)]


class Int8Bert:
    def __init__(self, body: Any) -> None:
        self._embeddings, self._device = body.embeddings, body.device
        self._layers = [_Layer(block) for block in body.encoder.layer]

    def __call__(self, ids: Sequence[list[int]]) -> list[Tensor]:
        """The last layer's [text, piece, width] states for each run of texts of one length. Nothing is padded."""
        grids = [torch.tensor(list(alike), device=self._device) for _, alike in groupby(ids, key=len)]
        hidden = torch.cat([self._embeddings(input_ids=grid).flatten(0, 1) for grid in grids])
        for layer in self._layers:
            hidden = layer(hidden, grids)
        return _in_groups(hidden, grids)
