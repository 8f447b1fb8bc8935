"""A pretrained transformer as a source of cached vectors and wordpiece probabilities."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.base import QUERIES_AT_ONCE
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders import forward, pretrained
from cp_tui.predictors.encoders.pieces import PieceMaker, Pieces
from cp_tui.predictors.encoders.pretrained import BODY, CAUSAL, MASKED, Head
from cp_tui.predictors.migrations import base_digests
from cp_tui.seeding import digest
from cp_tui.text.query import Query

_CPU_BATCH_PIECES = 1_024
_MOST_CUDA_BATCH_PIECES = 65_536
_TOP_LAYERS = 4
_PIECES_IN_A_SENTENCE = 32
_ADVICE = "Choose a model like BERT, RoBERTa, ModernBERT, ALBERT or DeBERTa."


def affordable_pieces(device: torch.device, width: int) -> int:
    """How many word pieces a batch may have."""
    if device.type != "cuda":
        return _CPU_BATCH_PIECES
    # A piece needs about 32 float32 vectors at its peak. Half of the free memory is left for others.
    affordable = torch.cuda.mem_get_info(device)[0] // 2 // (32 * 4 * width)
    return max(512, min(affordable, _MOST_CUDA_BATCH_PIECES))


class Encoder:
    def __init__(self, source: str, device: torch.device, head: Head = MASKED, half: bool = False) -> None:
        self.causal = head is CAUSAL
        self.device = device
        self.network = pretrained.load_network(source, head)
        self.tokenizer = pretrained.load_tokenizer(source)
        self.digests = pretrained.digests_of(self.network, self.tokenizer)
        self.digest = self.digests.of_both
        self.cache_name = f"{self.digests.weights}-{'float16' if half else 'float32'}"
        self.network.to(device, torch.float16 if half else torch.float32)
        if device.type == "cpu" and not half:
            forward.multiply_with_one_dnn(self.network)
        config = self.network.config
        if config.is_encoder_decoder:
            raise CpTuiError(f"{source} has an encoder and a decoder, so it is not {head.description}.", _ADVICE)
        if head is not BODY:
            pretrained.require_offsets(source, self.tokenizer)
        with pretrained.refusing_what_cannot_run(source, _ADVICE):
            self.width: int = config.hidden_size
            self.depth: int = config.num_hidden_layers
            self.top_layers = list(range(self.depth + 1))[-_TOP_LAYERS:]
            self.pieces = PieceMaker(self.tokenizer, min(config.max_position_embeddings - 2, 512), self.causal)
            self.batcher = Batcher(affordable_pieces(device, self.width))
            if not forward.can_pack(self.network):
                self._try_once(head)

    @torch.inference_mode()
    def _try_once(self, head: Head) -> None:
        """Runs one sentence, which fails for an architecture whose body and output layer cannot be run separately."""
        if head in (MASKED, CAUSAL):
            ((vectors, _),) = self._run_batch(self.pieces([Query.from_text("A ___ ran.")]), self.top_layers)
            self.piece_logits(torch.from_numpy(vectors[:, -1]).to(self.device))
        else:
            self._run_batch(self.pieces.whole(["A dog ran."]), self.top_layers)

    def require_layers(self, layers: Sequence[int], source: str) -> None:
        if not layers or not all(0 <= layer <= self.depth for layer in layers):
            raise CpTuiError(f"layers must lie between 0 and {self.depth}, the depth of {source}.")

    @property
    def queries_at_once(self) -> int:
        """The number of queries that it takes to fill a batch."""
        return max(QUERIES_AT_ONCE, int(self.batcher.most) // _PIECES_IN_A_SENTENCE)

    def layout(self, batch: Sequence[Pieces]) -> forward.Layout:
        return forward.Layout(batch, self.device, self.tokenizer.pad_token_id or 0)

    def encode(
        self, inputs: Sequence[Pieces], layers: Sequence[int], suffix: str = "", keep: Callable[..., Arrays] = tuple
    ) -> list[Arrays]:
        """Returns what `run` gives for each input, cached. A `keep` that shrinks it needs a cache `suffix` too."""

        def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
            for batch in self.run({number: inputs[number] for number in missing}, layers):
                yield {number: keep(arrays) for number, arrays in batch.items()}

        keys = [digest(pieces.ids, pieces.groups, list(layers)) for pieces in inputs]
        return cached(self.cache_name + suffix, keys, compute)

    def pooled(self, texts: Sequence[str], layers: Sequence[int]) -> np.ndarray:
        """Returns a [text, layer, width] table of the mean vector of each text's pieces."""
        return np.concatenate([arrays[0] for arrays in self.encode(self.pieces.whole(texts), layers)])

    def run(self, inputs: dict[int, Pieces], layers: Sequence[int]) -> Iterator[dict[int, Arrays]]:
        """Yields, batch by batch, each input's [asked token, layer, width] vectors and its attention by piece."""
        numbers, pieces = list(inputs), list(inputs.values())
        lengths = [len(each.ids) for each in pieces]
        for batch, results in self.batcher.run(lengths, lambda own: self._run_batch([pieces[n] for n in own], layers)):
            yield {numbers[place]: result for place, result in zip(batch, results, strict=True)}

    @torch.inference_mode()
    def _run_batch(self, batch: list[Pieces], layers: Sequence[int]) -> list[Arrays]:
        layout = self.layout(batch)
        if forward.can_pack(self.network):
            vectors, attention = forward.packed_pass(self.network, layout, layers)
        else:
            vectors, attention = forward.padded_pass(self.network, layout, layers), torch.zeros(len(batch), 0)
        parts = vectors.cpu().split([len(pieces.groups) for pieces in batch])
        return [
            (part.numpy(), weights[: len(pieces.ids)])
            for pieces, part, weights in zip(batch, parts, attention.cpu().numpy(), strict=True)
        ]

    def piece_logits(self, vectors: Tensor) -> Tensor:
        """The model's own output layer, applied to last-layer vectors alone."""
        return self._output_layer(inputs_embeds=vectors[None].to(self.network.dtype)).logits[0].float()

    @property
    def logits_at_once(self) -> int:
        """For how many vectors `piece_logits` fits in the memory that a batch may take, with room for a softmax."""
        return max(1, int(self.batcher.most) * 32 * self.width // (3 * len(self.tokenizer)))

    @cached_property
    def _output_layer(self) -> Any:
        # Architectures name their heads differently, so the body is swapped out of a shallow copy instead.
        headless = copy.copy(self.network)
        body = _Passthrough(getattr(self.network.base_model, "embeddings", None))
        headless._modules = {**self.network._modules, self.network.base_model_prefix: body}
        return headless


def shared_encoder(catalog: Catalog, source: str, head: Head = MASKED, half: bool = False) -> Encoder:
    """Returns the encoder that all of a command's models on these weights share, so it must not be trained."""
    return catalog.once(("encoder", source, head, half), lambda: Encoder(source, catalog.device, head, half))


def encoder_under(model: Model, source: str, recorded_digest: str, head: Head = MASKED) -> Encoder:
    """Returns a model's encoder, after checking that it has the weights that the model was calibrated on."""
    encoder = shared_encoder(model.catalog, source, head, model.half)
    if recorded_digest == encoder.digest:
        return encoder
    load_network = partial(pretrained.load_network, source, head)
    if not base_digests.describes(recorded_digest, source, *encoder.digests, load_network):
        raise CpTuiError(
            f"The weights or the tokenizer found for {source} are not the ones that {model.name} was calibrated on.",
            "Use the original weights, or pass your folder to --models, which calibrates it afresh.",
        )
    return encoder


class _Passthrough(nn.Module):
    def __init__(self, embeddings: nn.Module | None) -> None:
        super().__init__()
        self.embeddings = embeddings

    def forward(self, *_: Any, inputs_embeds: Tensor, **__: Any) -> Any:
        from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

        return BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)


def stacked(encoded: Sequence[Arrays], device: torch.device | str = "cpu") -> Tensor:
    return torch.from_numpy(np.concatenate([arrays[0] for arrays in encoded])).to(device)
