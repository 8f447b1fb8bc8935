"""Fitting a tagger's head on a frozen encoder, and keeping the anchors of the text that it learned from."""

from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor

from cp_tui.notices import in_chunks
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.encoders.encoder import Encoder, shared_encoder
from cp_tui.predictors.tags.anchors import Survey
from cp_tui.predictors.tags.tagger import TaggerConfig, TaggerHead, word_vectors
from cp_tui.predictors.training.loop import fit, share_right, shuffled_rows
from cp_tui.predictors.training.recipes import Count, RecipeTable, Run, read_table
from cp_tui.text.query import Query
from cp_tui.text.sentence import Sentence

_SENTENCES_AT_ONCE = 512


class TaggerSettings(RecipeTable, frozen=True):
    base: str
    layers: list[int] = msgspec.field(default_factory=lambda: [0])
    epochs: Count = 4
    hidden: Count = 256
    anchors: Count = 2_000
    most_sentences: Count = 20_000


def train(run: Run) -> TaggerConfig:
    settings = read_table(TaggerSettings, run.recipe.settings)
    encoder = shared_encoder(run.catalog, settings.base)
    encoder.require_layers(settings.layers, settings.base)
    training = run.splits.training[: settings.most_sentences]
    seen, unseen = (_vectors(encoder, settings.layers, part) for part in (training, run.splits.development))
    centre, scale = seen.mean(axis=0, dtype=np.float64), seen.std(axis=0, dtype=np.float64) + 1e-6
    for vectors in (seen, unseen):
        vectors -= centre
        vectors /= scale
    words = [token for sentence in training for token in sentence.tokens]
    survey = Survey(words, encoder.width)
    survey.add(words, seen)
    anchors = survey.anchors(max(1, settings.anchors))

    config = TaggerConfig(settings.base, encoder.digest, settings.layers, settings.hidden, len(anchors))
    head = TaggerHead(encoder.width, config, len(run.corpus.tags.ids))
    head.centre[:], head.scale[:], head.anchors[:] = map(torch.from_numpy, (centre, scale, anchors))
    _fit(run, head.to(run.device), settings.epochs, (seen, training), (unseen, run.splits.development))
    save_weights(head, run.output)
    return config


def _vectors(encoder: Encoder, layers: Sequence[int], sentences: Sequence[Sentence]) -> np.ndarray:
    queries = [part for each in sentences for part in Query.from_words(each.tokens).in_windows()]
    chunks = in_chunks("Encoding sentences", queries, _SENTENCES_AT_ONCE)
    return np.concatenate([word_vectors(encoder, layers, chunk) for chunk in chunks])


def _fit(run: Run, head: TaggerHead, epochs: int, *data: tuple[np.ndarray, Sequence[Sentence]]) -> None:
    tags = run.corpus.tags
    (seen, answers), (unseen, truth) = (
        (torch.from_numpy(vectors), torch.tensor([tags.positions[tag] for each in part for tag in tags.of(each)]))
        for vectors, part in data
    )

    def loss(rows: Tensor) -> Tensor:
        both, wanted = head(seen[rows].to(run.device)), answers[rows].to(run.device)
        return 2 * torch.nn.functional.cross_entropy(both.flatten(0, 1), wanted.repeat(2))

    def accuracies() -> dict[str, float]:
        return {"tag accuracy": share_right(head(unseen.to(run.device)).mean(dim=0), truth)}

    batches = shuffled_rows(run, len(answers), epochs)
    fit(run, "the tag head", {head: 2e-3}, batches, loss, accuracies, weight_decay=0.05)
