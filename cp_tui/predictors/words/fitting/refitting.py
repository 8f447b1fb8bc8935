"""Fitting a model's word head again, on what people answered.

People answer with other words than writers use. Besides the head's own features, a word's bias is learned from how
often they gave it elsewhere, its length, how often it is a name, and one direction among the model's embeddings.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.notices import in_chunks, progress_bar
from cp_tui.predictors.core.base import QUERIES_AT_ONCE, OutputLabels
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.recurrent.bilstm import BiLstmPredictor, word_prior
from cp_tui.predictors.training.convex import minimise_with_readings
from cp_tui.predictors.words.fitting.word_head import features_of, with_rivals
from cp_tui.predictors.words.refitted_words import RefittedHead, RescaledHead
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


_Blanks = tuple[Tensor, Callable[[Tensor], Tensor]]  # log-probabilities, and a function from words to their features


class _TransformerHead:
    """Its word head's features get new weights."""

    kind = "refitted-words"

    def __init__(self, model: Model) -> None:
        self._base = base = model.predictor_as(TransformerPredictor)
        self.words = base.words
        self.start = torch.cat([base.word_head.one_piece, base.word_head.several_pieces]).cpu()
        self.traits = _word_traits(base.lexicon, base.words)
        self.vectors = _mean_piece_embeddings(base)

    def read(self, queries: Sequence[Query]) -> Iterator[_Blanks]:
        for evidence in self._base.word_evidence(queries):
            yield self._base.word_head(evidence), partial(features_of, evidence)

    def fitted(self, weights: Tensor, bias: Tensor) -> nn.Module:
        head = RefittedHead(self._base).requires_grad_(False)
        first = len(head.features.one_piece)
        head.features.one_piece.copy_(weights[:first])
        head.features.several_pieces.copy_(weights[first:])
        head.bias.copy_(bias)
        return head


class _BiLstmHead:
    """Its only feature is a word's log-probability, so the bias must also weigh how common a word is."""

    kind = "rescaled-words"

    def __init__(self, model: Model) -> None:
        self._base = base = model.predictor_as(BiLstmPredictor)
        lexicon = model.lexicon
        assert lexicon
        self.words = base.words
        self.start = torch.ones(1)
        self.traits = torch.cat([_word_traits(lexicon, base.words), word_prior(lexicon)[:, None]], dim=1)
        self.vectors = base.word_vectors.float().cpu()

    def read(self, queries: Sequence[Query]) -> Iterator[_Blanks]:
        for chunk in in_chunks("", queries, QUERIES_AT_ONCE):
            log_p = torch.from_numpy(np.concatenate(self._base.predict_in_parts("word", chunk)))
            yield log_p, partial(_as_the_one_feature, log_p)

    def fitted(self, weights: Tensor, bias: Tensor) -> nn.Module:
        head = RescaledHead(len(self.words)).requires_grad_(False)
        head.scale.copy_(weights)
        head.bias.copy_(bias)
        return head


def _as_the_one_feature(log_p: Tensor, words: Tensor) -> Tensor:
    return log_p.gather(1, words)[:, :, None]


_HEADS: dict[str, type[_TransformerHead | _BiLstmHead]] = {"transformer": _TransformerHead, "bilstm": _BiLstmHead}


def can_refit(model: Model) -> bool:
    return model.config.kind in _HEADS


class Refitting:
    """Reads the blanks once, so that a head can be fitted on some of them and then on all."""

    @torch.no_grad()
    def __init__(self, model: Model, queries: Sequence[Query], answers: Sequence[Mapping[str, float]]) -> None:
        self._name = model.name
        self._head = head = _HEADS[model.config.kind](model)
        self.kind = head.kind
        centred = head.vectors - head.vectors.mean(dim=0)
        self._embeddings = centred * (_EMBEDDING_SCALE / centred.norm(dim=1).mean())
        torch.manual_seed(0)
        parts, remaining = [], iter(answers)
        with progress_bar(f"Reading the blanks with {model.name}", len(answers)) as advance:
            for log_p, features in head.read(queries):
                wanted = head.words.table(list(islice(remaining, len(log_p))))
                weights = torch.from_numpy(wanted).to(log_p.device)
                words, offsets = with_rivals(log_p, log_p.masked_fill(weights > 0, 1).topk(_EXACT_WORDS).indices)
                part = words, offsets, weights.gather(1, words), features(words)
                parts.append([column.cpu() for column in part])
                advance(len(log_p))
        self._sample = _Sample(*map(torch.cat, zip(*parts, strict=True)))

    def save_head(self, blanks: int, folder: Path) -> None:
        """Fits a head on the first `blanks` blanks, which is a convex problem, and saves it in `folder`."""
        words, offsets, wanted, features = (column[:blanks] for column in self._sample)
        traits, own_weights = self._head.traits, len(self._head.start)
        own = torch.stack([(wanted > 0).float(), wanted.sqrt()], dim=2)
        given = torch.zeros(len(traits), 2).index_add_(0, words.flatten(), own.flatten(0, 1))
        # A blank's own answers must not count towards their features.
        table = torch.cat([features, _from_counts((given[words] - own).clamp(min=0)), traits[words]], dim=2)
        spread = table.flatten(0, 1).std(dim=0) + 1e-3
        start = torch.cat([self._head.start, torch.zeros(len(spread) - own_weights)])
        change = torch.zeros_like(start, requires_grad=True)
        direction = torch.zeros(self._embeddings.shape[1], requires_grad=True)

        def loss() -> Tensor:
            logits = table @ (start + change / spread) + (self._embeddings @ direction)[words] + offsets
            pull = (change.square().sum() + direction.square().sum()) / 2
            return (pull - (logits.log_softmax(dim=1) * wanted).sum()) / blanks

        minimise_with_readings(f"{self._name} on {blanks:,} blanks", [change, direction], lambda: [loss()])
        weights = (start + change / spread).detach()
        by_word = torch.cat([_from_counts(given), traits], dim=1)
        bias = by_word @ weights[own_weights:] + self._embeddings @ direction.detach()
        save_weights(self._head.fitted(weights[:own_weights], bias), folder)


def _from_counts(given: Tensor) -> Tensor:
    """Makes three features from how many blanks had a word as an answer, and the sum of the roots of its shares."""
    blanks, mass = given.unbind(dim=-1)
    return torch.stack([blanks.log1p(), (blanks > 0.5).float(), (5 * mass).log1p()], dim=-1)


def _word_traits(lexicon: Lexicon, words: OutputLabels) -> Tensor:
    tags = lexicon.tags
    names = [tags.positions[tag] for tag in tags.ids if tag.startswith(("NP", "PROPN"))]
    as_a_name = torch.from_numpy(lexicon.tag_probabilities(words)[:, names].sum(axis=1))
    return torch.stack([torch.tensor([len(word) for word in words]).log(), as_a_name], dim=1)


def _mean_piece_embeddings(base: TransformerPredictor) -> Tensor:
    spellings = base.encoder.tokenizer([f" {word}" for word in base.words], add_special_tokens=False)["input_ids"]
    lengths = torch.tensor([len(ids) for ids in spellings])
    pieces = torch.tensor([piece for ids in spellings for piece in ids])
    table = base.encoder.network.get_input_embeddings().weight.float().cpu()
    return torch.nn.functional.embedding_bag(pieces, table, lengths.cumsum(0) - lengths, mode="mean")
