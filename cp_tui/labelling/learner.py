"""A second head, fitted to people's labels: a logistic correction of the model's own probabilities.

It sees a unit's vector, its spelling and the model's guess. Every weight has a unit normal prior, so each scale
below says how far that kind of evidence is expected to move a label's log odds.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize

from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.rows import RowLearner
from cp_tui.tasks import Task

_VECTOR_SCALE = 6.0
_KEY_SCALES = (1.5, 0.5, 1.0, 1.0)  # the word, its ending, the guess, and no key at all
_MODEL_TRUST, _MODEL_TRUST_SCALE = 0.6, 0.3
_LEAST_LOG_P = -12
_GIVEN_TRUST, _GIVEN_TRUST_SCALE = 5.0, 1.5
_ITERATIONS = 35
_UNITS_AT_ONCE = 50_000
_FOLDS, _MOST_IN_A_FIT = 5, 40_000


def _keys(evidence: Features) -> list[np.ndarray]:
    guess = evidence.candidates[:, 0] + (evidence.given.astype(np.int64) - NO_LABEL) * 2**16
    return [*evidence.spelling.T, guess, np.zeros(evidence.count, dtype=np.int64)]


def _trusted(evidence: Features) -> np.ndarray:
    """What the model and the file say of each candidate, as [source, unit, candidate]."""
    return np.stack([evidence.log_p.clip(_LEAST_LOG_P), evidence.candidates == evidence.given[:, None]])


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


class Learner:
    def __init__(self, judged: Features, labels: np.ndarray, label_count: int, taught: bool = False) -> None:
        """A label beyond its unit's candidates teaches nothing. A model `taught` on this text starts trusted."""
        usable = (judged.candidates == labels[:, None]).any(axis=1)
        judged, labels = judged.only(usable), labels[usable]
        self._known = [np.unique(keys) for keys in _keys(judged)]
        self._starts = np.cumsum([0, *map(len, self._known)])
        self._table = np.zeros((self._starts[-1] + 1, label_count), dtype=np.float32)  # The last is for new keys.
        self._dense = np.zeros((judged.coarse_vectors.shape[1], label_count), dtype=np.float32)
        self._trust = np.array([1 if taught else _MODEL_TRUST, _GIVEN_TRUST], dtype=np.float32)
        if judged.count:
            self._fit(judged, labels)

    def _cells(self, evidence: Features) -> np.ndarray:
        """The place in the table of each [key, unit, candidate]."""
        rows = []
        for known, start, keys in zip(self._known, self._starts, _keys(evidence), strict=False):
            rows.append(np.where(np.isin(keys, known), start + np.searchsorted(known, keys), self._starts[-1]))
        return np.array(rows)[:, :, None] * self._table.shape[1] + evidence.candidates

    def _fit(self, judged: Features, labels: np.ndarray) -> None:
        used, places = np.unique(cells := self._cells(judged), return_inverse=True)
        places = places.reshape(cells.shape)
        scales = np.array(_KEY_SCALES)[np.searchsorted(self._starts, used // self._table.shape[1], side="right") - 1]
        vectors, trusted, candidates = _VECTOR_SCALE * judged.vectors, _trusted(judged), judged.candidates.astype(int)
        wanted = candidates == labels[:, None]
        trust_scales = np.array([_MODEL_TRUST_SCALE, _GIVEN_TRUST_SCALE])

        def parts(weights: np.ndarray) -> tuple[np.ndarray, ...]:
            trust, dense, sparse = np.split(weights, [2, 2 + self._dense.size])
            found = (self._trust + trust_scales * trust, dense.reshape(self._dense.shape), scales * sparse)
            return tuple(part.astype(np.float32) for part in found)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            trust, dense, sparse = parts(weights)
            logits = np.tensordot(trust, trusted, 1) + sparse[places].sum(axis=0)
            log_p = _log_softmax(logits + np.take_along_axis(vectors @ dense, candidates, axis=1))
            excess = np.exp(log_p) - wanted
            by_label = np.zeros((judged.count, self._dense.shape[1]), dtype=np.float32)
            np.put_along_axis(by_label, candidates, excess, axis=1)
            slopes = (
                trust_scales * (trusted * excess).sum(axis=(1, 2), dtype=np.float64),
                (vectors.T @ by_label).ravel(),
                scales * sum(np.bincount(each.ravel(), excess.ravel(), len(used)) for each in places),
            )
            return weights @ weights / 2 - log_p[wanted].sum(dtype=np.float64), weights + np.concatenate(slopes)

        start = np.zeros(2 + self._dense.size + len(used))
        options = {"maxiter": _ITERATIONS, "maxcor": 6}
        self._trust, dense, sparse = parts(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
        self._dense, self._table.flat[used] = np.float32(_VECTOR_SCALE) * dense, sparse

    def log_p(self, evidence: Features) -> np.ndarray:
        """For each unit's candidates."""
        logits = np.tensordot(self._trust, _trusted(evidence), 1) + self._table.take(self._cells(evidence)).sum(axis=0)
        return _log_softmax(logits + np.take_along_axis(evidence.vectors @ self._dense, evidence.candidates, axis=1))


def learner_for(task: Task) -> type[Learner] | type[RowLearner]:
    return RowLearner if task.scope.is_whole else Learner


def in_parts(count: int) -> Iterator[slice]:
    return (slice(start, start + _UNITS_AT_ONCE) for start in range(0, count, _UNITS_AT_ONCE))


def taught_by_the_file(evidence: Features, task: Task) -> Features:
    """For an audit: probabilities that know the file's conventions. No unit learns from its own label."""
    blind = evidence._replace(given=np.full_like(evidence.given, NO_LABEL))
    order = np.random.default_rng(0).permutation(evidence.count)
    log_p = np.empty(evidence.candidates.shape, dtype=np.float32)
    for fold in range(_FOLDS):
        own, others = order[fold::_FOLDS], np.delete(order, slice(fold, None, _FOLDS))[:_MOST_IN_A_FIT]
        others = others[evidence.given[others] != NO_LABEL]
        learner = learner_for(task)(blind.only(others), evidence.given[others], len(task.labels.ids))
        for part in in_parts(len(own)):
            log_p[own[part]] = learner.log_p(blind.only(own[part]))
    return evidence.rescored(log_p)
