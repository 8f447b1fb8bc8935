"""Fine-tuning a whole masked language model on a corpus's tags and words. Meant for a GPU."""

import random
from collections.abc import Iterator, Sequence

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cp_tui.corpora import examples
from cp_tui.corpora.examples import Example
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.encoders.encoder import Encoder, stacked
from cp_tui.predictors.encoders.forward import padded_pass
from cp_tui.predictors.training.loop import fit, share_right
from cp_tui.predictors.training.recipes import Amount, Count, RecipeTable, Run
from cp_tui.predictors.words.fitting.answers import first_pieces, several_blanks, tag_numbers, tagging_tasks
from cp_tui.tasks import POS, POS_VISIBLE, Task
from cp_tui.tasks.scopes import EVERY_TOKEN
from cp_tui.text.sentence import Sentence

_MOST_BATCH_TOKENS = 1_200  # Each keeps about 2 MB of BERT base's activations until the backward pass.
_DEVELOPMENT_SENTENCES = 100
Batch = tuple[int, list[Sentence]]  # an epoch, and some of its sentences


class FineTuning(RecipeTable, frozen=True):
    epochs: Count
    sentences: Count = 10**6
    batch_sentences: Count = 32
    learning_rate: Amount = 3e-5


def batches(shortest_first: Sequence[Sentence], most: int) -> list[list[Sentence]]:
    """Groups the sentences into batches of at most `most`, and of fewer where the sentences are long."""
    found: list[list[Sentence]] = []
    for sentence in shortest_first:
        if not found or len(found[-1]) >= min(most, _MOST_BATCH_TOKENS // len(sentence.tokens)):
            found.append([])
        found[-1].append(sentence)
    return found


def _divide(batch: Batch, batcher: Batcher) -> Iterator[tuple[Batch, float]]:
    epoch, sentences = batch
    lengths = [len(sentence.tokens) for sentence in sentences]
    for part in batcher.batches(lengths):
        share = sum(lengths[number] for number in part) / sum(lengths)
        yield (epoch, [sentences[number] for number in sorted(part)]), share


def fine_tune(run: Run, encoder: Encoder, settings: FineTuning) -> None:
    """The linear tag layers here only steer the encoder; the heads that predict are fitted afterwards."""
    tags = run.corpus.tags
    hidden_tags, visible_tags = tagging_tasks(tags)
    taggers = nn.ModuleDict({task.name: nn.Linear(encoder.width, len(tags.ids)) for task in (POS, POS_VISIBLE)})
    taggers.to(run.device)

    def encoded(batch: list[Example]) -> Tensor:
        layout = encoder.layout(encoder.pieces([example.query for example in batch]))
        return padded_pass(encoder.network, layout, [encoder.depth])[:, 0]

    def tag_loss(task: Task, batch: list[Example]) -> tuple[Tensor, Tensor]:
        vectors = encoded(batch)
        return cross_entropy(taggers[task.name](vectors), tag_numbers(tags, batch).to(run.device)), vectors

    def loss(batch: Batch) -> Tensor:
        epoch, sentences = batch
        total, _ = tag_loss(visible_tags, list(examples.draw(visible_tags, sentences, EVERY_TOKEN)))
        masked = several_blanks(hidden_tags, sentences, seed=epoch)
        if masked:
            masked_loss, vectors = tag_loss(hidden_tags, masked)
            word_loss = cross_entropy(encoder.piece_logits(vectors), first_pieces(encoder, masked).to(run.device))
            total = total + (masked_loss + word_loss) / 2
        return total

    def encoded_without_gradients(chosen: list[Example]) -> Tensor:
        inputs = dict(enumerate(encoder.pieces([example.query for example in chosen])))
        found = {number: each for batch in encoder.run(inputs, [encoder.depth]) for number, each in batch.items()}
        return stacked([found[number] for number in inputs], run.device)[:, 0]

    def accuracies() -> dict[str, float]:
        """A word counts as right if its first piece is."""
        development = run.splits.development[: min(_DEVELOPMENT_SENTENCES, 1 + settings.sentences // 10)]
        visible = list(examples.draw(visible_tags, development, EVERY_TOKEN))
        tag_logits = taggers[visible_tags.name](encoded_without_gradients(visible))
        figures = {"tag accuracy": share_right(tag_logits, tag_numbers(tags, visible))}
        masked = several_blanks(hidden_tags, development)
        if masked:
            piece_logits = encoder.piece_logits(encoded_without_gradients(masked))
            figures["word accuracy"] = share_right(piece_logits, first_pieces(encoder, masked))
        return figures

    sentences = run.splits.training[: settings.sentences]
    epochs = []
    for epoch in range(settings.epochs):
        ordered = sorted(random.Random(epoch).sample(sentences, len(sentences)), key=lambda s: len(s.tokens))
        epochs.append([(epoch, batch) for batch in batches(ordered, settings.batch_sentences)])
    rates = {encoder.network: settings.learning_rate, taggers: 1e-3}
    fit(run, "the encoder", rates, epochs, loss, accuracies, mixed_precision=True, divide=_divide)
