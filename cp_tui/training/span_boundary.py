"""Training the span-boundary head through the encoder's own frozen output layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from cp_tui.corpus import examples
from cp_tui.corpus.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.predictors.devices import save_weights
from cp_tui.predictors.span_boundary import BoundaryHead, word_places
from cp_tui.predictors.transformer import TransformerPredictor
from cp_tui.tasks import SPAN
from cp_tui.training.ensemble import pinned
from cp_tui.training.loop import fit
from cp_tui.training.recipes import Run, read_settings
from cp_tui.training.runner import obtain
from cp_tui.training.transformer import training_vectors

_BATCH = 128


@dataclass(frozen=True)
class Settings:
    base: str
    sentences: int
    epochs: int
    development_sentences: int = 500
    learning_rate: float = 1e-3


def train(run: Run) -> dict[str, Any]:
    settings = read_settings(Settings, run.recipe.settings)
    base = obtain(settings.base)
    if not isinstance(base.predictor, TransformerPredictor) or base.config["causal"]:
        raise CpTuiError(f"A span-boundary head needs a masked language model under it, and {base.name} is none.")
    encoder = base.predictor.encoder
    encoder.network.requires_grad_(False)
    head = BoundaryHead(encoder).to(run.device)

    def data(chosen: Sequence[Example]) -> tuple[Tensor, ...]:
        queries = [example.query for example in chosen]
        inputs = [pieces.outside_span() for pieces in encoder.pieces(queries)]
        boundaries = training_vectors(encoder, inputs, encoder.top_layers).unflatten(0, (-1, 2))
        numbers, places = word_places(queries, run.device)
        words = [f" {example.sentence.tokens[target]}" for example in chosen for target in example.query.targets]
        first_pieces = [ids[0] for ids in encoder.tokenizer(words, add_special_tokens=False)["input_ids"]]
        return boundaries[numbers], places, torch.tensor(first_pieces, device=run.device)

    def loss(boundaries: Tensor, places: Tensor, pieces: Tensor) -> Tensor:
        return cross_entropy(encoder.piece_logits(head(boundaries, places)), pieces)

    training = data(examples.first(settings.sentences, SPAN, run.splits.training))
    development = data(examples.first(settings.development_sentences, SPAN, run.splits.development))
    generator = torch.Generator().manual_seed(run.recipe.seed)
    epochs = [torch.randperm(len(training[0]), generator=generator).split(_BATCH) for _ in range(settings.epochs)]
    fit(
        run,
        "the span head",
        {head: settings.learning_rate},
        epochs,
        lambda rows: loss(*(column[rows] for column in training)),
        lambda: f"log loss {loss(*development):.3f}",
    )
    save_weights(head, run.output)
    return {"members": pinned([base])}
