"""What a table's encoder makes of a label that is added, before anyone has given it."""

import numpy as np
from scipy.special import logsumexp

from cp_tui.labelling.models.teaching import predictor_of, untaught, vectors_of
from cp_tui.labelling.planning.planner import Planner
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_MOST_CHARACTERS, _FEWEST_ROWS = 150_000, 300
_RIDGE = 0.3


def log_odds(study: Study, labelling: Labelling, task: Task, added: list[str]) -> dict[str, bytes]:
    """Each added label's log odds against the others, on every row.

    Reading a large table again would take minutes, so a sample is read, and the stored vectors carry that to the rest.
    """
    queries = [row.query() for row in corpus.documents(study, labelling)]
    order = np.random.default_rng(0).permutation(len(queries))
    fitting = np.searchsorted(np.cumsum([len(queries[row].marked_text) for row in order]), _MOST_CHARACTERS)
    read = order[: max(_FEWEST_ROWS, fitting)]
    model = untaught(Catalog.from_environment(), "the encoder", task, study.settings.encoder, study.settings.int8)
    log_p, is_new = (
        predictor_of(model).by_name(vectors_of(model, [queries[row] for row in read])),
        np.isin(task.labels.ids, added),
    )
    odds = log_p[:, is_new] - (logsumexp(log_p[:, ~is_new], axis=1, keepdims=True) if not is_new.all() else 0)

    vectors = Planner(study).features(labelling).vectors
    vectors = vectors - vectors[read].mean(axis=0)
    ridge = vectors[read].T @ vectors[read] + _RIDGE * np.eye(vectors.shape[1])
    found = odds.mean(axis=0) + vectors @ np.linalg.solve(ridge, vectors[read].T @ (odds - odds.mean(axis=0)))
    found[read] = odds
    in_order = [label for label in task.labels.ids if label in added]
    return {label: column.astype("<f2").tobytes() for label, column in zip(in_order, found.T, strict=True)}
