"""Fitting the weights that turn wordpiece probabilities into whole-word ones."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cp_tui.corpora.examples import Example
from cp_tui.notices import progress_bar
from cp_tui.predictors.encoders.encoder import Encoder
from cp_tui.predictors.words.transformer import blanks_of, in_parts
from cp_tui.predictors.words.whole_words import WholeWords
from cp_tui.predictors.words.word_head import WordFeatures, WordHead

_RIVALS = 400
_NEWTON_STEPS = 12


@torch.no_grad()
def fit_word_head(
    head: WordHead, encoder: Encoder, whole_words: WholeWords, examples: Sequence[Example], vectors: Tensor
) -> None:
    """Maximise the likelihood of the answers. The problem is convex, so Newton's method needs no tuning."""
    blanks = blanks_of([example.query for example in examples], encoder.causal)
    parts = list(in_parts(vectors[:, -1], blanks, encoder.device))
    totals = [encoder.piece_logits(part).log_softmax(dim=1).sum(dim=0) for part, _ in parts]
    head.usual.copy_(torch.stack(totals).sum(dim=0) / len(blanks))
    positions = [whole_words.words.position(answer) for example in examples for answer in example.answers]
    answers = torch.tensor([-1 if position is None else position for position in positions], device=encoder.device)
    start = torch.cat([head.one_piece, head.several_pieces])
    weights = start.clone()
    # Rivals are sampled from the current fit, so a second round estimates the normaliser far better.
    with progress_bar("Fitting whole words", 2 * len(parts)) as advance:
        for _ in range(2):
            samples = []
            for (part, part_blanks), part_answers in zip(parts, answers.split(len(parts[0][0])), strict=True):
                evidence = whole_words.evidence(encoder.piece_logits(part), part_blanks, head.usual)
                samples.append(_sample(evidence, head(evidence), part_answers))
                advance(1)
            features, offsets = (torch.cat(column)[answers >= 0] for column in zip(*samples, strict=True))
            weights = _newton(features, offsets, weights, start)
            head.one_piece.copy_(weights[: len(head.one_piece)])
            head.several_pieces.copy_(weights[len(head.one_piece) :])


def _sample(evidence: WordFeatures, log_p: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the features and log sampling weights of the answer (first), the likeliest words and a sample."""
    answers = answers.clamp(min=0)[:, None]
    likeliest = log_p.scatter(1, answers, -torch.inf).topk(_RIVALS // 2, dim=1).indices
    words, offsets = with_rivals(log_p, torch.cat([answers, likeliest], dim=1))
    return features_of(evidence, words), offsets


def with_rivals(log_p: Tensor, exact: Tensor) -> tuple[Tensor, Tensor]:
    """Returns each blank's `exact` words followed by a sample of the others, and the log sampling weight of each."""
    proposal = (log_p.scatter(1, exact, -torch.inf) / 2).softmax(dim=1)
    drawn = torch.multinomial(proposal, _RIVALS, replacement=True)
    offsets = torch.cat([torch.zeros_like(exact), -(proposal.gather(1, drawn) * _RIVALS).log()], dim=1)
    return torch.cat([exact, drawn], dim=1), offsets


def features_of(evidence: WordFeatures, words: Tensor) -> Tensor:
    """Returns a [blank, word, feature] table for the given words, with features in the order of the head's weights."""
    columns = []
    first = 0
    for features in evidence:
        tables = torch.broadcast_tensors(*features)
        count = tables[0].shape[1]
        inside = (words >= first) & (words < first + count)
        columns += [table.gather(1, (words - first).clamp(0, count - 1)) * inside for table in tables]
        first += count
    return torch.stack(columns, dim=2)


def _newton(features: Tensor, offsets: Tensor, weights: Tensor, start: Tensor) -> Tensor:
    # A weak pull towards the starting weights keeps a fit on few sentences sane.
    pull = torch.full_like(start, 1.0).masked_fill(start < 0, 0.01)

    def loss(trial: Tensor) -> Tensor:
        return (pull * (trial - start).square()).sum() / 2 - (features @ trial + offsets).log_softmax(1)[:, 0].sum()

    for _ in range(_NEWTON_STEPS):
        shares = (features @ weights + offsets).softmax(dim=1)[:, :, None]
        centred = features - (shares * features).sum(dim=1, keepdim=True)
        gradient = pull * (weights - start) - centred[:, 0].sum(dim=0)
        scaled = (centred * shares.sqrt()).flatten(0, 1)
        step = torch.linalg.solve(scaled.T @ scaled + pull.diag(), gradient)
        weights = min((weights - step * size for size in (1, 0.5, 0.2, 0.05, 0)), key=lambda trial: float(loss(trial)))
    return weights
