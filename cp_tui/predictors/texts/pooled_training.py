"""Fitting and calibrating a dense head on pooled states, for a task that labels whole sentences."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

import numpy as np
import torch
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from torch import Tensor

from cp_tui.corpora import examples
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks
from cp_tui.predictors.adopting import obtain
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.devices import load_weights, save_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS
from cp_tui.predictors.encoders.encoder import shared_encoder
from cp_tui.predictors.texts import pooled
from cp_tui.predictors.texts.pooled import PooledConfig, PooledHead, Pooling
from cp_tui.predictors.training.loop import fit, share_right, shuffled_rows
from cp_tui.predictors.training.recipes import Amount, Count, RecipeTable, Run, read_table
from cp_tui.seeding import shuffled
from cp_tui.tasks import Task
from cp_tui.tasks.whole_texts import WholeText

_SENTENCES_AT_ONCE, _FOLDS = 512, 10


class PooledSettings(RecipeTable, frozen=True):
    base: str = ""
    layers: list[int] = []
    member: str = ""  # a BiLSTM, in place of a base
    hidden: Count = 256
    epochs: Count = 6
    dropout: Amount = 0.7
    most_sentences: Count = 50_000


def train(run: Run) -> PooledConfig:
    settings, task = read_table(PooledSettings, run.recipe.settings), run.only_task
    if not isinstance(task.scope, WholeText) or len(task.scope.fields) > 1 or run.recipe.split != task.split:
        raise CpTuiError(f"A pooled head is for one whole sentence, and {task.name} needs the {task.split} split.")
    pool, config = _pooling(run, settings, PooledConfig(0, max(1, settings.hidden), len(task.labels.ids)))
    parts = (
        examples.first(max(2, settings.most_sentences), task, it)
        for it in (run.splits.training, run.splits.development)
    )
    (seen, answers), (unseen, truth) = (_encoded(pool, task, part) for part in parts)
    config = replace(config, width=seen.shape[1])

    def accuracies(head: PooledHead) -> dict[str, float]:
        return {"accuracy": share_right(head(unseen.to(run.device)), truth)}

    head = _fitted(run, "the head", config, seen, answers, accuracies)
    with torch.no_grad():
        head.sharpness.fill_(_best_sharpness(head(unseen.to(run.device)).cpu(), truth))
    save_weights(head, run.output)
    return config


def _fitted(
    run: Run,
    stage: str,
    config: PooledConfig,
    seen: Tensor,
    answers: Tensor,
    accuracies: Callable[[PooledHead], dict[str, float]] | None = None,
) -> PooledHead:
    settings = read_table(PooledSettings, run.recipe.settings)
    head = PooledHead(config, min(settings.dropout, 0.9))
    head.centre[:], head.scale[:] = seen.mean(dim=0), seen.std(dim=0) + 1e-6
    head.to(run.device)

    def loss(rows: Tensor) -> Tensor:
        return torch.nn.functional.nll_loss(head(seen[rows].to(run.device)), answers[rows].to(run.device))

    epochs = shuffled_rows(run, len(seen), settings.epochs)
    fit(run, stage, {head: 1e-3}, epochs, loss, accuracies and partial(accuracies, head), weight_decay=0.1)
    return head


def calibrate(run: Run, model: Model) -> None:
    """Scores each document outside the test split with a head that was trained on the other folds.

    The calibration split alone has too few documents, and the sentences of one are alike.
    """
    settings, task, splits = read_table(PooledSettings, run.recipe.settings), run.only_task, run.splits
    config = model.read_config(PooledConfig)
    outside = {each.number: each for each in (*splits.training, *splits.development, *splits.calibration)}
    chosen = examples.first(max(2, settings.most_sentences), task, [outside[it] for it in shuffled(outside, "folds")])
    vectors, answers = _encoded(_pooling(run, settings, config)[0], task, chosen)
    documents = shuffled({(each.answers[0], each.sentence.document) for each in chosen}, "folds")
    fold_of = {name: number % _FOLDS for number, (_, name) in enumerate(sorted(documents, key=itemgetter(0)))}
    folds, log_p = (
        torch.tensor([fold_of[each.sentence.document] for each in chosen]),
        torch.zeros(len(chosen), config.labels),
    )
    sharpness = load_weights(PooledHead(config), model.folder).sharpness
    for fold in folds.unique().tolist():
        torch.manual_seed(run.recipe.seed + fold)
        head = _fitted(run, f"fold {fold + 1}", config, vectors[folds != fold], answers[folds != fold])
        with torch.no_grad():
            head.sharpness.copy_(sharpness)
            log_p[folds == fold] = head(vectors[folds == fold].to(run.device)).cpu()
    count, labels = run.recipe.calibration[task.name], OutputLabels(task.labels.ids)
    predicted = ([Distribution(labels, -row)] for row in log_p[:count].numpy())
    tested = corpus_scores.score_examples(model, task, examples.first(count, task, splits.test), "Testing")
    scores = dataclasses.replace(corpus_scores.of_predictions(task, chosen[:count], predicted), tested=tested.scores)
    corpus_scores.save(scores, model, task, model.folder / CALIBRATIONS / corpus_scores.file_name(task, 1))


def _pooling(run: Run, settings: PooledSettings, config: PooledConfig) -> tuple[Pooling, PooledConfig]:
    if bool(settings.base) == bool(settings.member):
        raise CpTuiError("The recipe's settings need either a base or a member.")
    if settings.member:
        member = obtain(run.catalog, settings.member)
        return pooled.of_bilstm(member), replace(config, members=[member.pin])
    encoder = shared_encoder(run.catalog, settings.base)
    layers = settings.layers or [encoder.depth]
    encoder.require_layers(layers, settings.base)
    config = replace(config, base=settings.base, base_digest=encoder.digest, layers=layers)
    return pooled.of_transformer(encoder, layers), config


def _encoded(pool: Pooling, task: Task, chosen: Sequence[Example]) -> tuple[Tensor, Tensor]:
    parts = map(pool, in_chunks("Encoding sentences", [each.query for each in chosen], _SENTENCES_AT_ONCE))
    answers = [task.labels.ids.index(each.answers[0]) for each in chosen]
    return torch.from_numpy(np.concatenate(list(parts))), torch.tensor(answers)


def _best_sharpness(log_p: Tensor, truth: Tensor) -> float:
    """Returns the factor on the logits that best suits unseen documents, on which a head is overconfident."""

    def loss(sharpness: float) -> float:
        return float(torch.nn.functional.cross_entropy(sharpness * log_p, truth))

    return minimize_scalar(loss, bounds=(0.2, 2), method="bounded").x
