"""Models for a lab's own labels: any encoder as it is, or taught by some labelled texts."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import save_file

from cp_tui.corpora.absent import ABSENT
from cp_tui.labelling.learning.learner import Learner, LearnerInputs
from cp_tui.labelling.learning.settings import FOR_A_KEPT_MODEL
from cp_tui.labelling.models.encoder_names import encoder_named, is_a_cross_encoder, may_read_in_int8
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.base import OutputLabels
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.core.kinds import OWN_LABELS, OWN_PAIRS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import PAIRS
from cp_tui.predictors.encoders.sentence_encoder import shared_sentence_encoder
from cp_tui.predictors.encoders.vectors import widened
from cp_tui.predictors.texts.label_similarity import LEARNED, OwnLabelsConfig, OwnLabelsPredictor, text_hashes
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.tasks import Task, own_labels
from cp_tui.text.query import Query

Fitted = dict[str, np.ndarray]


def _for_rows(catalog: Catalog, name: str, task: Task, base: str, learned: Fitted | None, int8: bool) -> Model:
    if is_a_cross_encoder(base):
        return kept(catalog, name, task, OWN_PAIRS, base, shared_headed(catalog, base, PAIRS).digest, learned)
    int8 = int8 and may_read_in_int8(name, base)
    weights = shared_sentence_encoder(catalog, base, name.endswith(HALF), int8).digest
    return kept(catalog, name, task, OWN_LABELS, base, weights, learned, int8)


def kept(
    catalog: Catalog,
    name: str,
    task: Task,
    kind: str,
    base: str,
    weights: str,
    learned: Fitted | None = None,
    int8: bool = False,
) -> Model:
    """A model that is a pretrained one with whatever a study has learned. `weights` is the digest of the base."""
    config = msgspec.to_builtins(OwnLabelsConfig(base, weights, list(own_labels.described(task)), int8))
    with tempfile.TemporaryDirectory() as folder:
        if learned:
            save_file(learned, Path(folder) / LEARNED)
        runner.describe(Path(folder), Recipe(kind, kind, {task.name: 1}, corpus=ABSENT.name), config)
        return catalog.keep(Model(name, Path(folder), catalog, name.endswith(HALF)))


def untaught(catalog: Catalog, name: str, task: Task, base: str = "", int8: bool = False) -> Model:
    """With `int8`, it reads in that precision if its encoder may."""
    return _for_rows(catalog, name, task, base or encoder_named(catalog, name.removesuffix(HALF)), None, int8)


def predictor_of(model: Model) -> OwnLabelsPredictor:
    return model.predictor_as(OwnLabelsPredictor)


def vectors_of(model: Model, queries: Sequence[Query], meanwhile: Callable[[int], None] = lambda _: None) -> np.ndarray:
    """`meanwhile` is told now and then how many have been read."""
    predictor, found, done = predictor_of(model), np.zeros((len(queries), 0), dtype=np.float32), 0
    for chunk in in_chunks(f"Reading with {model.name}", queries, predictor.queries_at_once):
        part = predictor.vectors(chunk)
        found = widened(found, part.shape[1]) if part.shape[1] > found.shape[1] else found
        found[done : done + len(chunk)] = widened(part, found.shape[1])
        done += len(chunk)
        meanwhile(done)
    return found


def taught(
    model: Model,
    name: str,
    task: Task,
    queries: Sequence[Query],
    answers: Sequence[Mapping[str, float]],
    unknown: Sequence[str] = (),
) -> Model:
    """Returns a new model on the same encoder, fitted to `answers`, which give each query's labels' weights.

    The `unknown` labels were no choice when those answers were given, so the model goes by their names alone.
    """
    vectors, wanted = vectors_of(model, queries), OutputLabels(task.labels.ids).table(answers)
    centre = vectors.mean(axis=0)
    spread = np.linalg.norm(vectors - centre) / np.sqrt(len(vectors)) or 1
    log_p, wanted = predictor_of(model).by_name(vectors), wanted / wanted.sum(axis=1, keepdims=True)
    seen = LearnerInputs(np.indices(log_p.shape)[1], log_p, np.zeros_like(log_p), (vectors - centre) / spread)
    by_name = np.isin(task.labels.ids, unknown)
    learner = Learner(
        seen, wanted, log_p.shape[1], FOR_A_KEPT_MODEL, np.tile(by_name, (len(wanted), 1)) if unknown else None
    )
    trust, dense, bias, *_ = learner.weights
    dense = (dense / spread).astype(np.float32)
    learned = {"trust": trust[:1], "dense": dense, "bias": bias - centre @ dense, "texts": text_hashes(queries)}
    learned |= {"by_name": by_name} if unknown else {}
    config = model.read_config(OwnLabelsConfig)
    return replace(_for_rows(model.catalog, model.name, task, config.base, learned, config.int8), name=name)
