"""Fitting a dense head on pooled states, for a task that labels whole sentences."""

from collections.abc import Sequence

import numpy as np
import torch
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from torch import Tensor

from cp_tui.corpora import examples
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.encoders.encoder import shared_encoder
from cp_tui.predictors.texts import pooled
from cp_tui.predictors.texts.pooled import PooledConfig, PooledHead, Pooling
from cp_tui.tasks import Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.sentence import Sentence
from cp_tui.training.adopting import obtain
from cp_tui.training.loop import fit, shuffled_rows
from cp_tui.training.recipes import Amount, Count, RecipeTable, Run, read_table

_SENTENCES_AT_ONCE = 512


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
    parts = (run.splits.training, run.splits.development)
    (seen, answers), (unseen, truth) = (_read(pool, task, part, settings.most_sentences) for part in parts)
    config = replace(config, width=seen.shape[1])
    head = PooledHead(config, min(settings.dropout, 0.9))
    head.centre[:], head.scale[:] = seen.mean(dim=0), seen.std(dim=0) + 1e-6
    head.to(run.device)

    def loss(rows: Tensor) -> Tensor:
        return torch.nn.functional.nll_loss(head(seen[rows].to(run.device)), answers[rows].to(run.device))

    def report() -> str:
        return f"accuracy {(head(unseen.to(run.device)).argmax(dim=1).cpu() == truth).float().mean():.2%}"

    fit(run, "the head", {head: 1e-3}, shuffled_rows(run, len(seen), settings.epochs), loss, report, weight_decay=0.1)
    with torch.no_grad():
        head.sharpness.fill_(_best_sharpness(head(unseen.to(run.device)).cpu(), truth))
    save_weights(head, run.output)
    return config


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


def _read(pool: Pooling, task: Task, sentences: Sequence[Sentence], most: int) -> tuple[Tensor, Tensor]:
    chosen = examples.first(max(2, most), task, sentences)
    parts = map(pool, in_chunks("Encoding sentences", [each.query for each in chosen], _SENTENCES_AT_ONCE))
    answers = [task.labels.ids.index(each.answers[0]) for each in chosen]
    return torch.from_numpy(np.concatenate(list(parts))), torch.tensor(answers)


def _best_sharpness(log_p: Tensor, truth: Tensor) -> float:
    """Returns the factor on the logits that best suits unseen documents, on which a head is overconfident."""

    def loss(sharpness: float) -> float:
        return float(torch.nn.functional.cross_entropy(sharpness * log_p, truth))

    return minimize_scalar(loss, bounds=(0.2, 2), method="bounded").x
