"""How well each option follows a text: by BERT's next-sentence head, or by what the text adds to its probability."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
import torch
from safetensors.numpy import load_file
from scipy.special import log_softmax
from torch.nn.functional import cross_entropy

from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.encoder import Encoder, encoder_under, stacked
from cp_tui.predictors.encoders.pretrained import CAUSAL, NEXT_SENTENCE, Head
from cp_tui.seeding import digest
from cp_tui.tasks.next_sentence import MOST_OPTIONS
from cp_tui.text.query import Query

WEIGHTS = "weights.safetensors"
_NO_TEXT = "."  # As a first text, this tells the model only that a sentence starts.
_NO_OPTION = -1e4  # The logit of a missing option is finite, so that models can be mixed.
_DECAYS = np.array([0, 1 / 16, 1 / 4, 1])  # At these rates the weight falls on each further piece of an option.


class SuccessorConfig(msgspec.Struct, frozen=True):
    base: str
    base_digest: str
    causal: bool
    layers: list[int]


def head_for(causal: bool) -> Head:
    return CAUSAL if causal else NEXT_SENTENCE


@torch.inference_mode()
def _log_odds(encoder: Encoder, layers: Sequence[int], pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Returns each pair's next-sentence log odds, followed by its opening states in `layers`."""
    network, wanted = encoder.network, sorted({*layers, encoder.depth})
    states = stacked(encoder.encode(encoder.pieces.pairs(pairs), wanted), encoder.device)
    logits = network.cls(network.base_model.pooler(states[:, -1:].to(network.dtype))).float()
    # The head needs correcting, because the wrong options that it learned on came from other documents.
    correcting = states[:, [wanted.index(layer) for layer in layers]].flatten(1)
    return torch.cat([logits[:, :1] - logits[:, 1:], correcting], dim=1).cpu().numpy()


def _piece_log_p(encoder: Encoder, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
    """Returns for each pair the log-probability of every piece of its second text."""
    inputs = encoder.pieces.pairs(pairs)

    @torch.inference_mode()
    def scored(batch: dict[int, Arrays]) -> dict[int, Arrays]:
        own = [inputs[number] for number in batch]
        wanted = torch.tensor([piece for each in own for piece in each.ids[-len(each.groups) :]], device=encoder.device)
        vectors, size = stacked(list(batch.values()), encoder.device)[:, 0], encoder.logits_at_once
        pairs = zip(vectors.split(size), wanted.split(size), strict=True)
        log_p = -torch.cat([cross_entropy(encoder.piece_logits(it), ids, reduction="none") for it, ids in pairs]).cpu()
        parts = log_p.split([len(each.groups) for each in own])
        return {number: (part.numpy(),) for number, part in zip(batch, parts, strict=True)}

    def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
        return map(scored, encoder.run({number: inputs[number] for number in missing}, [encoder.depth]))

    keys = [digest(each.ids, len(each.groups)) for each in inputs]
    return [log_p for (log_p,) in cached(f"{encoder.cache_name}-options", keys, compute)]


def _gains(encoder: Encoder, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Returns how much each first text raises its option's log-probability, summed over pieces once for each decay."""
    after, alone = _piece_log_p(encoder, pairs), _piece_log_p(encoder, [(_NO_TEXT, option) for _, option in pairs])
    rises = (one - other for one, other in zip(after, alone, strict=True))
    return np.array([np.exp(-np.outer(_DECAYS, np.arange(len(rise)))) @ rise for rise in rises])


def measures(encoder: Encoder, layers: Sequence[int], queries: Sequence[Query]) -> list[np.ndarray]:
    """Returns an [option, measure] table for each query. Options are measured alone, so order cannot matter."""
    pairs = [(query.text, option) for query in queries for option in query.options]
    found = _gains(encoder, pairs) if encoder.causal else _log_odds(encoder, layers, pairs)
    return np.split(found, np.cumsum([len(query.options) for query in queries])[:-1])


class Successors(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        config = model.read_config(SuccessorConfig)
        self._encoder = encoder_under(model, config.base, config.base_digest, head_for(config.causal))
        self._weights, self._layers = load_file(model.folder / WEIGHTS)["weights"], config.layers

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        logits = np.full((len(queries), 1, MOST_OPTIONS), _NO_OPTION)
        for row, found in zip(logits, measures(self._encoder, self._layers, queries), strict=True):
            row[0, : len(found)] = found @ self._weights
        return list(log_softmax(logits, axis=2).astype(np.float32))
