"""Fine-tuning a whole masked language model on Brown's tags and words. Meant for a GPU."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cp_tui.corpus import examples
from cp_tui.corpus.brown import Sentence
from cp_tui.corpus.examples import Example
from cp_tui.predictors.encoder import Encoder
from cp_tui.predictors.forward import padded_pass
from cp_tui.tasks import POS, POS_VISIBLE, Task
from cp_tui.text.tags import TAG_INDEX, TAGS
from cp_tui.training.loop import fit
from cp_tui.training.recipes import Run

_TOKENS_PER_BLANK = 7


@dataclass(frozen=True)
class FineTuning:
    epochs: int
    sentences: int = 10**6
    batch_sentences: int = 32
    learning_rate: float = 3e-5


def several_blanks(task: Task, sentences: Sequence[Sentence], seed: object = "training") -> list[Example]:
    """About one blank in seven tokens, so that one pass teaches several answers."""
    return [
        example
        for sentence in sentences
        for example in examples.draw(task, [sentence], max(1, len(sentence.tokens) // _TOKENS_PER_BLANK), seed)
    ]


def fine_tune(run: Run, encoder: Encoder, settings: FineTuning) -> None:
    """The linear tag layers here only steer the encoder; the heads that predict are fitted afterwards."""
    taggers = nn.ModuleDict({task.name: nn.Linear(encoder.width, len(TAGS)) for task in (POS, POS_VISIBLE)})
    taggers.to(run.device)

    def tag_loss(task: Task, batch: list[Example]) -> tuple[Tensor, Tensor]:
        layout = encoder.layout(encoder.pieces([example.query for example in batch]))
        vectors = padded_pass(encoder.network, layout, [encoder.depth])[:, 0]
        tags = torch.tensor([TAG_INDEX[tag] for example in batch for tag in example.answers], device=run.device)
        return cross_entropy(taggers[task.name](vectors), tags), vectors

    def loss(batch: tuple[int, list[Sentence]]) -> Tensor:
        epoch, sentences = batch
        total, _ = tag_loss(POS_VISIBLE, list(examples.draw(POS_VISIBLE, sentences, examples.EVERY_TOKEN)))
        if masked := several_blanks(POS, sentences, seed=epoch):
            masked_loss, vectors = tag_loss(POS, masked)
            words = [f" {example.sentence.tokens[target]}" for example in masked for target in example.query.targets]
            first_pieces = [ids[0] for ids in encoder.tokenizer(words, add_special_tokens=False)["input_ids"]]
            word_loss = cross_entropy(encoder.piece_logits(vectors), torch.tensor(first_pieces, device=run.device))
            total = total + (masked_loss + word_loss) / 2
        return total

    sentences = run.splits.training[: settings.sentences]
    size = settings.batch_sentences
    epochs = []
    for epoch in range(settings.epochs):
        ordered = sorted(random.Random(epoch).sample(sentences, len(sentences)), key=lambda s: len(s.tokens))
        epochs.append([(epoch, ordered[start : start + size]) for start in range(0, len(ordered), size)])
    rates = {encoder.network: settings.learning_rate, taggers: 1e-3}
    fit(run, "the encoder", rates, epochs, loss, mixed_precision=True)
