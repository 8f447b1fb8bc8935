"""Predictions from a pretrained language model and the small heads fitted on it."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from cp_tui.predictors.core.base import Predictor
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.encoder import Encoder, encoder_under, stacked
from cp_tui.predictors.encoders.pretrained import language_model
from cp_tui.predictors.words.tag_head import TagHead, shapes
from cp_tui.predictors.words.whole_words import WholeWords
from cp_tui.predictors.words.word_head import WordFeatures, WordHead
from cp_tui.predictors.words.word_pairs import WordPairs
from cp_tui.seeding import digest
from cp_tui.text.query import Query

FINE_TUNED = "encoder"
_BLANKS_AT_ONCE = {"cpu": 32, "cuda": 128}
Blank = tuple[Query, int]


class TransformerConfig(msgspec.Struct, frozen=True):
    base: str
    base_digest: str
    causal: bool
    fine_tuned: bool
    masked_hidden: int
    visible_hidden: int
    visible_layers: list[int]


class Heads(nn.Module):
    def __init__(self, encoder: Encoder, config: TransformerConfig, tags: int) -> None:
        super().__init__()
        self.word = WordHead(encoder.network.config.vocab_size)
        self.masked_tag = TagHead(len(encoder.top_layers), encoder.width, config.masked_hidden, tags, dropout=0.3)
        self.visible_tag = TagHead(len(config.visible_layers), encoder.width, config.visible_hidden, tags, dropout=0.1)


def blanks_of(queries: Sequence[Query], causal: bool = False) -> list[Blank]:
    """Pairs each asked token with its query, which for a causal model is cut off after that token."""
    return [(query.excerpt(0, t + 1) if causal else query, t) for query in queries for t in query.asked]


def in_parts(
    vectors: Tensor, blanks: Sequence[Blank], device: torch.device
) -> Iterator[tuple[Tensor, Sequence[Blank]]]:
    """Yields a few blanks at a time with their vectors on the device, so that tables over every word stay small."""
    size = _BLANKS_AT_ONCE[device.type]
    for start in range(0, len(blanks), size):
        yield vectors[start : start + size].to(device), blanks[start : start + size]


def masked_tag_prior(encoder: Encoder, whole_words: WholeWords, vectors: Tensor, blanks: Sequence[Blank]) -> Tensor:
    words = whole_words.one_piece_probabilities(encoder.piece_logits(vectors[:, -1]), blanks)
    return whole_words.tag_probabilities(words)


def every_token(query: Query) -> Query:
    return query.asking(range(len(query.tokens)))


class TransformerPredictor(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._config = config = model.read_config(TransformerConfig)
        self._fingerprint = model.fingerprint
        source = str(model.folder / FINE_TUNED) if config.fine_tuned else config.base
        self.encoder = encoder_under(model, source, config.base_digest, language_model(config.causal))
        self.lexicon = model.lexicon or Lexicon.load(model.folder, model.tags)
        pairs = WordPairs.load(self.lexicon, model.folder)
        self.whole_words = WholeWords(self.encoder.tokenizer, self.lexicon, pairs, device)
        self.words = self.whole_words.words
        self._heads = load_weights(Heads(self.encoder, config, len(model.tags.ids)), model.folder).to(device)
        self.word_head = self._heads.word

    @property
    def queries_at_once(self) -> int:
        return self.encoder.queries_at_once

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        if head == "pos-visible":
            return [tags[list(query.asked)] for query, (tags,) in zip(queries, self._tag_all(queries), strict=True)]
        if head == "word":
            return by_query(map(self.word_head, self.word_evidence(queries)), queries)
        return by_query((self._tags_at(*part) for part in self._blank_vectors(queries)), queries)

    def _blank_vectors(self, queries: Sequence[Query]) -> Iterator[tuple[Tensor, Sequence[Blank]]]:
        encoder = self.encoder
        vectors = stacked(encoder.encode(encoder.pieces(queries), encoder.top_layers))
        return in_parts(vectors, blanks_of(queries, encoder.causal), encoder.device)

    def word_evidence(self, queries: Sequence[Query]) -> Iterator[WordFeatures]:
        """Yields the word head's features for a few blanks at a time."""
        for vectors, blanks in self._blank_vectors(queries):
            yield self.whole_words.evidence(self.encoder.piece_logits(vectors[:, -1]), blanks, self.word_head.usual)

    def words_from(self, piece_logits: Tensor, blanks: Sequence[Blank]) -> Tensor:
        return self.word_head(self.whole_words.evidence(piece_logits, blanks, self.word_head.usual))

    def _tags_at(self, vectors: Tensor, blanks: Sequence[Blank]) -> Tensor:
        prior = masked_tag_prior(self.encoder, self.whole_words, vectors, blanks)
        return self._heads.masked_tag(vectors, prior, shapes(blanks, vectors.device))

    def _tag_all(self, queries: Sequence[Query]) -> list[Arrays]:
        """Returns every token's tag log-probabilities, which are cached since vectors are twelve times as large."""
        encoder = self.encoder

        @torch.inference_mode()
        def tag(query: Query, encoded: Arrays) -> Arrays:
            prior = torch.from_numpy(self.lexicon.tag_probabilities([token.lower() for token in query.tokens]))
            shape = shapes(blanks_of([every_token(query)]), encoder.device)
            tags = self._heads.visible_tag(stacked([encoded], encoder.device), prior.to(encoder.device), shape)
            return (tags.cpu().numpy(),)

        def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
            inputs = dict(zip(missing, encoder.pieces([every_token(queries[n]) for n in missing]), strict=True))
            for batch in encoder.run(inputs, self._config.visible_layers):
                yield {number: tag(queries[number], encoded) for number, encoded in batch.items()}

        return cached(self._fingerprint, [digest(query.text, query.tokens) for query in queries], compute)

    def attention(self, head: str, queries: Sequence[Query]) -> list[np.ndarray] | None:
        encoder = self.encoder
        inputs = encoder.pieces(queries)
        layers = self._config.visible_layers if head == "pos-visible" else encoder.top_layers
        weights = [arrays[1] for arrays in encoder.encode(inputs, layers)]
        if not weights[0].size:
            return None
        # Bin 0 collects the special tokens, which soak up attention without being words.
        return [
            np.bincount(np.array(pieces.tokens) + 1, by_piece, minlength=len(query.tokens) + 1)[1:]
            for query, pieces, by_piece in zip(queries, inputs, weights, strict=True)
        ]
