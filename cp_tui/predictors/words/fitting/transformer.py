"""Fitting heads on a frozen language model, after fine-tuning it if the recipe says so."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor

from cp_tui.corpora import examples
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import Encoder, shared_encoder, stacked
from cp_tui.predictors.encoders.pieces import Pieces
from cp_tui.predictors.training.loop import fit, share_right, shuffled_rows
from cp_tui.predictors.training.recipes import Count, RecipeTable, Run, read_table
from cp_tui.predictors.words.fitting.answers import several_blanks, tag_numbers, tagging_tasks
from cp_tui.predictors.words.fitting.fine_tuning import FineTuning, fine_tune
from cp_tui.predictors.words.fitting.word_head import fit_word_head
from cp_tui.predictors.words.tag_head import TagHead, shapes
from cp_tui.predictors.words.transformer import (
    FINE_TUNED,
    Heads,
    TransformerConfig,
    blanks_of,
    in_parts,
    masked_tag_prior,
)
from cp_tui.predictors.words.whole_words import WholeWords
from cp_tui.predictors.words.word_pairs import WordPairs
from cp_tui.tasks import WORD
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.tasks.scopes import EVERY_TOKEN
from cp_tui.text.sentence import Sentence

_SENTENCES_AT_ONCE = 512
_TAG_BATCH = 256


class TagData(NamedTuple):
    """A tag head's training data can take gigabytes, so it stays on the CPU and the device gets a batch at a time."""

    vectors: Tensor
    prior: Tensor
    shapes: Tensor
    tags: Tensor


class TransformerSettings(RecipeTable, frozen=True):
    base: str
    dictionary: str = fetching.BERT
    causal: bool = False
    development_sentences: Count = 2_000
    masked_tag_sentences: Count = 0
    masked_tag_epochs: Count = 4
    visible_tag_sentences: Count = 0
    visible_tag_epochs: Count = 5
    visible_layers: list[int] = msgspec.field(default_factory=lambda: [0])
    fine_tune: dict[str, object] = {}


def train(run: Run) -> TransformerConfig:
    settings = read_table(TransformerSettings, run.recipe.settings)
    head = pretrained.language_model(settings.causal)
    if settings.fine_tune:
        encoder = Encoder(settings.base, run.device, head)
    else:
        encoder = shared_encoder(run.catalog, settings.base, head)
    if not all(0 <= layer <= encoder.depth for layer in settings.visible_layers):
        raise CpTuiError(f"visible_layers must lie between 0 and {encoder.depth}, the depth of {settings.base}.")
    if settings.fine_tune:
        fine_tune(run, encoder, read_table(FineTuning, settings.fine_tune))
        encoder.network.save_pretrained(run.output / FINE_TUNED)
        encoder.tokenizer.save_pretrained(run.output / FINE_TUNED)
        encoder = shared_encoder(run.catalog, str(run.output / FINE_TUNED))
    config = TransformerConfig(
        base=settings.base,
        base_digest=encoder.digest,
        causal=settings.causal,
        fine_tuned=bool(settings.fine_tune),
        masked_hidden=256 if settings.masked_tag_sentences else 1,
        visible_hidden=512 if settings.visible_tag_sentences else 1,
        visible_layers=settings.visible_layers,
    )
    tags = run.corpus.tags
    hidden_tags, _ = tagging_tasks(tags)
    lexicon = Lexicon.build(run.splits.training, tags, pretrained.dictionary(settings.dictionary))
    pairs = WordPairs.build(lexicon, run.splits.training)
    whole_words = WholeWords(encoder.tokenizer, lexicon, pairs, run.device)
    heads = Heads(encoder, config, len(tags.ids)).to(run.device)
    development = run.splits.development[: settings.development_sentences]

    words = list(examples.draw(WORD, development))
    fit_word_head(heads.word, encoder, whole_words, words, _masked_vectors(encoder, words))
    if settings.masked_tag_sentences:
        chosen = several_blanks(hidden_tags, run.splits.training[: settings.masked_tag_sentences])
        seen = _masked_data(encoder, whole_words, tags, chosen)
        unseen = _masked_data(encoder, whole_words, tags, list(examples.draw(hidden_tags, development)))
        _fit_tags(run, "pos", heads.masked_tag, seen, unseen, settings.masked_tag_epochs, 1e-3)
    if settings.visible_tag_sentences:
        sentences = run.splits.training[: settings.visible_tag_sentences]
        seen = _visible_data(encoder, lexicon, sentences, settings.visible_layers, in_lexicon=True)
        unseen = _visible_data(encoder, lexicon, development, settings.visible_layers, in_lexicon=False)
        _fit_tags(run, "pos-visible", heads.visible_tag, seen, unseen, settings.visible_tag_epochs, 1.5e-3)
    lexicon.save(run.output)
    pairs.save(run.output)
    save_weights(heads, run.output)
    return config


def training_vectors(encoder: Encoder, inputs: Sequence[Pieces], layers: Sequence[int]) -> Tensor:
    """Returns the inputs' vectors, cached in half precision, which is enough to train on and saves gigabytes."""
    parts = []
    for chunk in in_chunks("Encoding training sentences", inputs, _SENTENCES_AT_ONCE):
        parts.append(stacked(encoder.encode(chunk, layers, "-training", lambda found: (found[0].astype(np.float16),))))
    return torch.cat(parts)


def _masked_vectors(encoder: Encoder, chosen: Sequence[Example]) -> Tensor:
    encoded = []
    for queries in in_chunks("Encoding blanks", [example.query for example in chosen], _SENTENCES_AT_ONCE):
        encoded += encoder.encode(encoder.pieces(queries), encoder.top_layers)
    return stacked(encoded)


@torch.no_grad()
def _masked_data(encoder: Encoder, whole_words: WholeWords, tags: ClosedLabels, chosen: Sequence[Example]) -> TagData:
    vectors = _masked_vectors(encoder, chosen)
    blanks = blanks_of([example.query for example in chosen])
    parts = in_parts(vectors, blanks, encoder.device)
    prior = torch.cat([masked_tag_prior(encoder, whole_words, *part).cpu() for part in parts])
    return TagData(vectors, prior, shapes(blanks, vectors.device), tag_numbers(tags, chosen))


def _visible_data(
    encoder: Encoder, lexicon: Lexicon, sentences: Sequence[Sentence], layers: Sequence[int], in_lexicon: bool
) -> TagData:
    _, visible_tags = tagging_tasks(lexicon.tags)
    chosen = list(examples.draw(visible_tags, sentences, EVERY_TOKEN))
    queries = [example.query for example in chosen]
    words = [token.lower() for sentence in sentences for token in sentence.tokens]
    own_tags = [tag for example in chosen for tag in example.answers] if in_lexicon else None
    return TagData(
        training_vectors(encoder, encoder.pieces(queries), layers),
        torch.from_numpy(lexicon.tag_probabilities(words, own_tags)),
        shapes(blanks_of(queries), torch.device("cpu")),
        tag_numbers(lexicon.tags, chosen),
    )


def _fit_tags(
    run: Run, task: str, head: TagHead, data: TagData, development: TagData, epochs: int, rate: float
) -> None:
    def predict(table: TagData, rows: Tensor) -> Tensor:
        return head(*(column[rows].to(run.device) for column in (table.vectors, table.prior, table.shapes)))

    def loss(rows: Tensor) -> Tensor:
        return torch.nn.functional.nll_loss(predict(data, rows), data.tags[rows].to(run.device))

    def accuracies() -> dict[str, float]:
        truth = development.tags
        log_p = torch.cat([predict(development, rows).cpu() for rows in torch.arange(len(truth)).split(_TAG_BATCH)])
        return {"tag accuracy": share_right(log_p, truth)}

    batches = shuffled_rows(run, len(data.tags), epochs, _TAG_BATCH)
    fit(run, f"the {task} head", {head: rate}, batches, loss, accuracies, weight_decay=0.1)
