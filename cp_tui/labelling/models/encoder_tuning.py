"""Fine-tuning a sentence encoder, under a linear head, on the labels of some rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.labelling.models.portable import DenseHead
from cp_tui.notices import progress_bar
from cp_tui.predictors.core.cache import Arrays
from cp_tui.predictors.encoders.sentence_encoder import SentenceEncoder
from cp_tui.predictors.encoders.vectors import unit_length
from cp_tui.predictors.training.loop import Clipping, descend

_NEVER = 1e3  # taken from a logit to rule its label out
_WARM_UP_SHARE, _BATCHES_SORTED_TOGETHER = 0.1, 4


class TuningRecipe(NamedTuple):
    epochs: int = 4
    most_rows_seen: int = 8_000  # There are fewer epochs where they would come to more, but never under two.
    batch_rows: int = 16
    rate: float = 2e-4  # for an encoder of MiniLM's size. A larger one takes less, and a smaller one more.
    head_rate: float = 1e-2
    start: float = 0.3  # The head starts as this share of one that was fitted to the untuned vectors.


RECIPE = TuningRecipe()
_MINILMS_WEIGHTS, _MOST_TIMES = 11_000_000, 4


def _batches(lengths: np.ndarray, generator: np.random.Generator, recipe: TuningRecipe) -> list[np.ndarray]:
    """Rows of like length go together, since padding costs as much as text."""
    epochs, found = int(np.clip(recipe.most_rows_seen // len(lengths), 2, recipe.epochs)), []
    for _ in range(epochs):
        order, size = generator.permutation(len(lengths)), recipe.batch_rows
        groups = np.array_split(order, max(1, len(order) // (size * _BATCHES_SORTED_TOGETHER)))
        ordered = (group[np.argsort(lengths[group], kind="stable")] for group in groups)
        batches = [batch for group in ordered for batch in np.array_split(group, max(1, round(len(group) / size)))]
        found += [batches[number] for number in generator.permutation(len(batches))]
    return found


def tune(
    encoder: SentenceEncoder,
    texts: Sequence[str],
    answers: SeveralLessons,
    independent: bool,
    seed: int,
    meanwhile: Callable[[], None],
    recipe: TuningRecipe = RECIPE,
) -> Arrays:
    """Changes the encoder. Returns the head's weights and bias, and then the encoder's `tunable_weights`."""
    start = DenseHead.fitted(unit_length(encoder.run(texts)), answers.wanted, independent)
    head = [torch.tensor(recipe.start * each, device=encoder.device, requires_grad=True) for each in start]
    wanted, unknown = (torch.as_tensor(each, device=encoder.device) for each in (answers.wanted, answers.unknown))
    weights = encoder.tunable_weights()
    rate = recipe.rate * min(_MOST_TIMES, (_MINILMS_WEIGHTS / sum(each.numel() for each in weights)) ** 0.5)
    optimizer = torch.optim.AdamW(
        [{"params": weights, "lr": rate}, {"params": head, "lr": recipe.head_rate}], fused=True
    )
    batches = _batches(np.array(encoder.lengths(texts)), np.random.default_rng(seed), recipe)

    def terms(step: int) -> Iterator[torch.Tensor]:
        batch = batches[step]
        for rows, vectors in encoder.in_training([texts[number] for number in batch]):
            logits, own = normalize(vectors) @ head[0] + head[1], batch[rows]
            if independent:
                loss = binary_cross_entropy_with_logits(logits, wanted[own].float(), reduction="none")
                loss = loss * ~unknown[own]
            else:
                loss = -(logits - _NEVER * unknown[own]).log_softmax(1) * wanted[own]
            yield loss.sum() / len(batch)

    torch.manual_seed(seed)
    clipping = Clipping(weights, 1.0)
    steps = descend(optimizer, range(len(batches)), terms, _WARM_UP_SHARE, clipping, batcher=encoder.training_batcher)
    with progress_bar(f"Fine-tuning on {len(texts):,} rows", len(batches)) as advance:
        for _ in steps:
            advance(1)
            meanwhile()
    return (*(each.detach().cpu().numpy() for each in head), *(each.detach().half().cpu().numpy() for each in weights))
