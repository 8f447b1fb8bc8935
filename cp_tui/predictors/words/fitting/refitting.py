"""Fitting a transformer's word head again, on what people answered.

People answer with other words than writers use. Besides the head's own features, a word's bias is learned from how
often they gave it elsewhere, its length, how often it is a name, and one direction among the model's embeddings.
"""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from cp_tui.notices import progress_bar
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.training.loop import minimise
from cp_tui.predictors.words.fitting.word_head import features_of, with_rivals
from cp_tui.predictors.words.refitted_words import RefittedHead
from cp_tui.predictors.words.transformer import TransformerPredictor
from cp_tui.text.query import Query

_EXACT_WORDS = 300
_EMBEDDING_SCALE = 0.7  # This mean length of a word's vector was chosen by cross-validation.


class _Sample(NamedTuple):
    """Each table is [blank, word], over a blank's answers, its likeliest words and a sample of the rest."""

    words: Tensor
    offsets: Tensor
    wanted: Tensor
    features: Tensor


def can_refit(model: Model) -> bool:
    return model.config.kind == "transformer"


class Refitting:
    """Reads the blanks once, so that a head can be fitted on some of them and then on all."""

    @torch.no_grad()
    def __init__(self, model: Model, queries: Sequence[Query], answers: Sequence[Mapping[str, float]]) -> None:
        self._base = base = model.predictor_as(TransformerPredictor)
        self._start = torch.cat([base.word_head.one_piece, base.word_head.several_pieces]).cpu()
        self._traits, self._embeddings = _word_traits(base), _word_embeddings(base)
        torch.manual_seed(0)
        parts, remaining = [], iter(answers)
        with progress_bar(f"Reading the blanks with {model.name}", len(answers)) as advance:
            for evidence in base.word_evidence(queries):
                log_p = base.word_head(evidence)
                wanted = base.words.table(list(islice(remaining, len(log_p))))
                weights = torch.from_numpy(wanted).to(log_p.device)
                words, offsets = with_rivals(log_p, log_p.masked_fill(weights > 0, 1).topk(_EXACT_WORDS).indices)
                part = words, offsets, weights.gather(1, words), features_of(evidence, words)
                parts.append([column.cpu() for column in part])
                advance(len(log_p))
        self._sample = _Sample(*map(torch.cat, zip(*parts, strict=True)))

    def save_head(self, blanks: int, folder: Path) -> None:
        """Fits a head on the first `blanks` blanks, which is a convex problem, and saves it in `folder`."""
        words, offsets, wanted, features = (column[:blanks] for column in self._sample)
        own = torch.stack([(wanted > 0).float(), wanted.sqrt()], dim=2)
        given = torch.zeros(len(self._traits), 2).index_add_(0, words.flatten(), own.flatten(0, 1))
        # A blank's own answers must not count towards their features.
        table = torch.cat([features, _from_counts((given[words] - own).clamp(min=0)), self._traits[words]], dim=2)
        spread = table.flatten(0, 1).std(dim=0) + 1e-3
        start = torch.cat([self._start, torch.zeros(len(spread) - len(self._start))])
        change = torch.zeros_like(start, requires_grad=True)
        direction = torch.zeros(self._embeddings.shape[1], requires_grad=True)

        def loss() -> Tensor:
            logits = table @ (start + change / spread) + (self._embeddings @ direction)[words] + offsets
            pull = (change.square().sum() + direction.square().sum()) / 2
            return (pull - (logits.log_softmax(dim=1) * wanted).sum()) / blanks

        minimise([change, direction], lambda: [loss()])
        head = RefittedHead(self._base).requires_grad_(False)
        first, second = len(head.features.one_piece), len(self._start)
        weights = (start + change / spread).detach()
        head.features.one_piece.copy_(weights[:first])
        head.features.several_pieces.copy_(weights[first:second])
        by_word = torch.cat([_from_counts(given), self._traits], dim=1)
        head.bias.copy_(by_word @ weights[second:] + self._embeddings @ direction.detach())
        save_weights(head, folder)


def _from_counts(given: Tensor) -> Tensor:
    """Makes three features from how many blanks had a word as an answer, and the sum of the roots of its shares."""
    blanks, mass = given.unbind(dim=-1)
    return torch.stack([blanks.log1p(), (blanks > 0.5).float(), (5 * mass).log1p()], dim=-1)


def _word_traits(base: TransformerPredictor) -> Tensor:
    tags = base.lexicon.tags
    names = [tags.positions[tag] for tag in tags.ids if tag.startswith(("NP", "PROPN"))]
    as_a_name = torch.from_numpy(base.lexicon.tag_probabilities(base.words)[:, names].sum(axis=1))
    return torch.stack([torch.tensor([len(word) for word in base.words]).log(), as_a_name], dim=1)


def _word_embeddings(base: TransformerPredictor) -> Tensor:
    """Returns the mean embedding of each word's pieces, centred and scaled."""
    spellings = base.encoder.tokenizer([f" {word}" for word in base.words], add_special_tokens=False)["input_ids"]
    lengths = torch.tensor([len(ids) for ids in spellings])
    pieces = torch.tensor([piece for ids in spellings for piece in ids])
    table = base.encoder.network.get_input_embeddings().weight.float().cpu()
    vectors = torch.nn.functional.embedding_bag(pieces, table, lengths.cumsum(0) - lengths, mode="mean")
    vectors -= vectors.mean(dim=0)
    return vectors * (_EMBEDDING_SCALE / vectors.norm(dim=1).mean())
