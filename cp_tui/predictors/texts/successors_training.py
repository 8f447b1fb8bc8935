"""Fitting the weights of a frozen model's measures of an option."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import save_file
from scipy.optimize import minimize
from scipy.special import log_softmax

from cp_tui.corpora import examples
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks, say
from cp_tui.predictors.encoders.encoder import shared_encoder
from cp_tui.predictors.texts.successors import WEIGHTS, SuccessorConfig, head_for, measures
from cp_tui.predictors.training.recipes import Amount, Count, RecipeTable, Run, read_table
from cp_tui.tasks.next_sentence import Options
from cp_tui.text.sentence import Sentence

_ITEMS_AT_ONCE = 64


class SuccessorSettings(RecipeTable, frozen=True):
    base: str
    causal: bool = False
    layers: list[int] = []  # The opening piece's states in these layers correct a next-sentence head.
    penalty: Amount = 2_000  # This is the ridge penalty on that correction.
    training_sentences: Count = 400
    development_sentences: Count = 400


def train(run: Run) -> SuccessorConfig:
    settings, task = read_table(SuccessorSettings, run.recipe.settings), run.only_task
    if not isinstance(task.labels, Options):
        raise CpTuiError(f"This kind chooses among options, and {task.name} has none.")
    encoder = shared_encoder(run.catalog, settings.base, head_for(settings.causal))
    layers = [] if settings.causal else settings.layers
    encoder.require_layers(layers or [0], settings.base)

    def read(sentences: Sequence[Sentence], count: int) -> tuple[np.ndarray, np.ndarray]:
        chosen, found = examples.first(max(2, count), task, sentences), []
        for part in in_chunks("Scoring options", [each.query for each in chosen], _ITEMS_AT_ONCE):
            found += measures(encoder, layers, part)
        return np.array(found, dtype=np.float32), np.array([int(each.answers[0]) - 1 for each in chosen])

    table, answers = read(run.splits.training, settings.training_sentences)
    weights = _fit(table, answers, len(layers) * encoder.width, settings.penalty)
    table, truth = read(run.splits.development, settings.development_sentences)
    say(f"Development slice: accuracy {np.mean((table @ weights).argmax(axis=1) == truth):.1%}")
    save_file({"weights": weights}, run.output / WEIGHTS)
    return SuccessorConfig(settings.base, encoder.digest, settings.causal, layers)


def _fit(table: np.ndarray, answers: np.ndarray, states: int, penalty: float) -> np.ndarray:
    """Fits a weight for each measure of an [item, option, measure] table. Only the last `states` may be negative."""
    spread, own = table.std(axis=(0, 1)) + 1e-6, table.shape[2] - states
    table = (table - table.mean(axis=1, keepdims=True)) / spread
    penalties, wanted = np.array([1.0] * own + [penalty] * states), np.arange(table.shape[1]) == answers[:, None]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(table @ weights.astype(np.float32), axis=1)
        slopes = penalties * weights + np.tensordot(np.exp(log_p) - wanted, table, 2)
        return penalties @ weights**2 / 2 - log_p[wanted].sum(dtype=np.float64), slopes

    bounds = [(0, None)] * own + [(None, None)] * states
    return (minimize(loss, np.zeros(len(spread)), jac=True, bounds=bounds).x / spread).astype(np.float32)
