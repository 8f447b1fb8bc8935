"""Whole-word probabilities from one mask's wordpiece probabilities.

A word that is one piece starts from that piece's probability, summed over letter case. A word of
several pieces has no output of its own, so it is scored from evidence in the same pass: how much the
context favours its pieces and its nearest one-piece relatives, whether its word class fits, and how
common it is. One softmax covers both, and one mask never reveals how long the hidden word is.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from cp_tui.predictors.core.base import OutputLabels
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.words.word_head import OnePieceFeatures, SeveralPiecesFeatures, WordFeatures
from cp_tui.predictors.words.word_pairs import WordPairs
from cp_tui.text.query import Query

_SHORTEST_RELATIVE = 4
_RARE_COUNT = 3
_TINY = 1e-30


class WholeWords:
    """How one tokenizer spells the lexicon's words. `words` lists the one-piece words first."""

    def __init__(self, tokenizer: Any, lexicon: Lexicon, pairs: WordPairs, device: torch.device) -> None:
        self._pairs = pairs
        self._device = device
        self._lexicon = lexicon
        self._tokenizer = tokenizer
        spelled = _word_pieces(tokenizer)
        spaced = {word for word, _, after_space in spelled if after_space}
        # BPE vocabularies are full of word beginnings such as "incre"; only the lexicon can vouch for those.
        known = set(lexicon.words)
        whole = spaced if tokenizer.backend_tokenizer.model.__class__.__name__ == "WordPiece" else spaced & known
        self._one_piece = sorted(whole)
        self._several = sorted(known - whole)
        self.words = OutputLabels([*self._one_piece, *self._several])
        self.one_piece_count = len(whole)
        variants = [(self.words.position(word), piece, space) for word, piece, space in spelled if word in whole]
        self._variant_words, self._variant_pieces, self._variant_spaced = self._columns(variants)

    def _tensor(self, values: Sequence[Any]) -> Tensor:
        return torch.tensor(values, device=self._device)

    def _columns(self, rows: Iterable[tuple[Any, ...]]) -> list[Tensor]:
        return [self._tensor(column) for column in zip(*rows, strict=True)]

    def _by_pieces(self, table: Tensor, dim: int = 1) -> tuple[Tensor, ...]:
        """Splits a table along its axis of words, into the words of one piece and the others."""
        return table.split([self.one_piece_count, len(self._several)], dim=dim)

    @cached_property
    def _tags(self) -> tuple[Tensor, ...]:
        return self._by_pieces(torch.from_numpy(self._lexicon.tag_probabilities(self.words)).to(self._device), dim=0)

    @cached_property
    def _counts(self) -> tuple[Tensor, ...]:
        return self._by_pieces(self._tensor([float(self._lexicon.count(word)) for word in self.words]), dim=0)

    @cached_property
    def _usual_tags(self) -> Tensor:
        """How rare words are tagged in general, so that a fit is measured against chance."""
        return self._tags[1].mean(dim=0) + 1e-3

    @cached_property
    def _spellings(self) -> list[Tensor]:
        """The first piece, last piece and piece count of each word of several pieces."""
        words = [f" {word}" for word in self._several]
        encodings = self._tokenizer.backend_tokenizer.encode_batch_fast(words, add_special_tokens=False)
        return self._columns((ids[0], ids[-1], len(ids)) for ids in (each.ids for each in encodings))

    @cached_property
    def _relatives(self) -> list[list[Tensor]]:
        """For each word of several pieces, the one-piece words that share its start and its end, and how much."""
        return [self._columns(map(find, self._several)) for find in (self._same_start, self._same_end)]

    def _same_start(self, word: str) -> tuple[int, float]:
        after = min(bisect_left(self._one_piece, word), self.one_piece_count - 1)
        shared = max(len(os.path.commonprefix([word, self._one_piece[near]])) for near in (after - 1, after))
        if shared < _SHORTEST_RELATIVE:
            return 0, 0.0
        return bisect_left(self._one_piece, word[:shared]), shared / len(word)

    def _same_end(self, word: str) -> tuple[int, float]:
        for start in range(1, len(word) - _SHORTEST_RELATIVE + 1):
            position = self.words.position(word[start:])
            if position is not None and position < self.one_piece_count:
                return position, 1 - start / len(word)
        return 0, 0.0

    @cached_property
    def _derived(self) -> Tensor:
        derived = set(self._lexicon.derived)
        return self._tensor([float(word in derived) for word in self._several])

    def _sum_variants(self, probabilities: Tensor, allowed: Tensor | bool = True) -> Tensor:
        totals = probabilities.new_zeros(len(probabilities), self.one_piece_count)
        return totals.index_add_(1, self._variant_words, probabilities[:, self._variant_pieces] * allowed)

    def one_piece_probabilities(self, piece_logits: Tensor, blanks: Sequence[tuple[Query, int]]) -> Tensor:
        # After a space, a piece with no space of its own would continue the previous word.
        opens = self._tensor([not query.text[: query.spans[token][0]].endswith(" ") for query, token in blanks])
        totals = self._sum_variants(piece_logits.softmax(dim=1), opens[:, None] | self._variant_spaced) + _TINY
        return totals / totals.sum(dim=1, keepdim=True)

    def tag_probabilities(self, one_piece: Tensor) -> Tensor:
        """The sum over words of P(word | context) P(tag | word)."""
        return one_piece @ self._tags[0]

    def evidence(self, piece_logits: Tensor, blanks: Sequence[tuple[Query, int]], usual: Tensor) -> WordFeatures:
        probabilities = self.one_piece_probabilities(piece_logits, blanks)
        log_p = probabilities.log()
        usual_words = (self._sum_variants(usual.exp()[None]) + _TINY).log()
        word_lift = log_p - usual_words
        piece_lift = piece_logits.log_softmax(dim=1) - usual
        tags = self.tag_probabilities(probabilities)
        one_counts, several_counts = self._counts
        is_rare = (one_counts <= _RARE_COUNT).float()
        rare_mass = (probabilities @ is_rare + 1e-9).log()[:, None]
        rare_lift = (word_lift @ is_rare)[:, None] / is_rare.sum()
        one_repeated, several_repeated = self._by_pieces(self._repeated(blanks))
        (one_after, several_after), (one_before, several_before) = map(self._by_pieces, self._neighbour_shares(blanks))
        first, last, piece_count = self._spellings
        (start, start_share), (end, end_share) = self._relatives
        log_count = (one_counts + 0.5).log()
        one_piece = OnePieceFeatures(
            log_p=log_p,
            log_p_squared=log_p.square() / 20,
            usual_log_p=usual_words,
            log_count=log_count,
            unseen=(one_counts == 0).float(),
            log_count_by_rare_mass=log_count * rare_mass / 5,
            log_count_squared=log_count.square() / 10,
            repeated=one_repeated,
            after_previous_over_p=_over_probability(one_after, probabilities),
            after_previous_over_count=_over_count(one_after, one_counts),
            before_next_over_p=_over_probability(one_before, probabilities),
            before_next_over_count=_over_count(one_before, one_counts),
        )
        several_pieces = SeveralPiecesFeatures(
            constant=torch.ones_like(rare_mass),
            rare_mass=rare_mass,
            rare_lift=rare_lift,
            negative_entropy=(probabilities * log_p).sum(dim=1, keepdim=True),
            log_count=(several_counts + 0.5).log(),
            unseen=(several_counts == 0).float(),
            derived=self._derived,
            log_pieces=piece_count.float().log(),
            tag_fit=((tags / self._usual_tags) @ self._tags[1].T + 1e-6).log(),
            first_piece_lift=piece_lift[:, first],
            first_piece_gain=piece_lift[:, first].relu(),
            last_piece_lift=piece_lift[:, last],
            same_start_lift=(word_lift[:, start] - rare_lift) * start_share,
            same_start_gain=word_lift[:, start].relu() * start_share,
            same_start_share=start_share,
            same_end_lift=(word_lift[:, end] - rare_lift) * end_share,
            same_end_gain=word_lift[:, end].relu() * end_share,
            same_end_share=end_share,
            repeated=several_repeated,
            after_previous_over_count=_over_count(several_after, several_counts),
            before_next_over_count=_over_count(several_before, several_counts),
        )
        return WordFeatures(one_piece, several_pieces)

    @cached_property
    def _pair_tables(self) -> tuple[Any, Any]:
        return self._pairs.tables(self.words)

    def _neighbour_shares(self, blanks: Sequence[tuple[Query, int]]) -> list[Tensor]:
        """Each word's share of what training saw after the token before the blank, and before the one after."""
        shares = []
        for table, step in zip(self._pair_tables, (-1, 1), strict=True):
            neighbours = [q.tokens[t + step] if 0 <= t + step < len(q.tokens) else "" for q, t in blanks]
            counts = torch.from_numpy(table[self._pairs.rows(neighbours)].toarray()).to(self._device)
            shares.append(counts / (counts.sum(dim=1, keepdim=True) + 2))
        return shares

    def _repeated(self, blanks: Sequence[tuple[Query, int]]) -> Tensor:
        """Returns a [blank, word] table with 1 for each word that stands elsewhere in the blank's sentence."""
        table = torch.zeros(len(blanks), len(self.words))
        for row, (query, _) in enumerate(blanks):
            positions = (self.words.position(token.lower()) for token in query.tokens)
            table[row, [position for position in positions if position is not None]] = 1
        return table.to(self._device)


def _over_probability(pair_share: Tensor, probabilities: Tensor) -> Tensor:
    return (pair_share / (10 * probabilities + 1e-7)).log1p()


def _over_count(pair_share: Tensor, counts: Tensor) -> Tensor:
    return (pair_share * (1e5 / (counts + 1))).log1p()


def _word_pieces(tokenizer: Any) -> list[tuple[str, int, bool]]:
    """Each alphabetic piece as (lower-case word, id, whether it can follow a space)."""
    anchor = tokenizer.tokenize("a")[0]
    found = []
    for piece, number in sorted(tokenizer.get_vocab().items()):
        text = tokenizer.convert_tokens_to_string([anchor, piece])[1:]
        word = text.removeprefix(" ")
        if word.isalpha() and word.isascii() and not piece.startswith("##"):
            found.append((word.lower(), number, word != text))
    return found
