"""The word head: a weighted sum of named features for each whole word, under one softmax.

A feature is a [blank, word] table, or anything that broadcasts to one. Stored weights follow the order of the
fields. A "lift" is a log-probability less its usual value, and a "gain" is a lift's positive part.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class OnePieceFeatures(NamedTuple):
    log_p: Tensor  # the language model's log-probability, summed over letter case
    log_p_squared: Tensor
    usual_log_p: Tensor
    log_count: Tensor  # in the training sentences
    unseen: Tensor
    log_count_by_rare_mass: Tensor
    log_count_squared: Tensor
    repeated: Tensor  # whether the word stands elsewhere in the sentence
    after_previous_over_p: Tensor  # how often training saw it after the token before the blank
    after_previous_over_count: Tensor
    before_next_over_p: Tensor
    before_next_over_count: Tensor


class SeveralPiecesFeatures(NamedTuple):
    constant: Tensor
    rare_mass: Tensor  # the log-probability of all rare one-piece words together
    rare_lift: Tensor
    negative_entropy: Tensor
    log_count: Tensor
    unseen: Tensor
    derived: Tensor  # an inflection that neither training nor the dictionary has
    log_pieces: Tensor
    tag_fit: Tensor  # how well its usual tags suit the blank
    first_piece_lift: Tensor
    first_piece_gain: Tensor
    last_piece_lift: Tensor
    same_start_lift: Tensor  # the lift of the one-piece word that shares the most of this word's start
    same_start_gain: Tensor
    same_start_share: Tensor
    same_end_lift: Tensor
    same_end_gain: Tensor
    same_end_share: Tensor
    repeated: Tensor
    after_previous_over_count: Tensor
    before_next_over_count: Tensor


class WordFeatures(NamedTuple):
    one_piece: OnePieceFeatures
    several_pieces: SeveralPiecesFeatures


def _weights(names: tuple[str, ...], **given: float) -> nn.Parameter:
    return nn.Parameter(torch.tensor([given.get(name, 0.0) for name in names]))


class WordHead(nn.Module):
    """The weight of each feature, and each piece's usual log-probability. Unfitted, it follows the language model."""

    usual: Tensor

    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.one_piece = _weights(OnePieceFeatures._fields, log_p=1.0)
        self.several_pieces = _weights(SeveralPiecesFeatures._fields, constant=-14.0)
        self.register_buffer("usual", torch.zeros(pieces))

    def forward(self, evidence: WordFeatures) -> Tensor:
        parts = []
        for features, weights in zip(evidence, (self.one_piece, self.several_pieces), strict=True):
            logits = weights.new_zeros(torch.broadcast_shapes(*(feature.shape for feature in features)))
            for feature, weight in zip(features, weights, strict=True):
                logits.addcmul_(feature, weight)
            parts.append(logits)
        return torch.cat(parts, dim=1).log_softmax(dim=1)
