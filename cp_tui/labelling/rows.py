"""The evidence and the learner for whole texts, where any label may turn out to be the right one."""

import numpy as np

from cp_tui.labelling import linear
from cp_tui.labelling.features import Features
from cp_tui.labelling.linear import Prior
from cp_tui.predictors.encoders.vectors import unit_length

_DIMENSIONS, _WHITENING = 256, 0.25
_NEIGHBOURS, _NEIGHBOURS_SHARE, _PASSES = 5, 0.5, 3
_CELLS_AT_ONCE = 20_000_000
_SCALE, _STEPS = 12.0, 60
_MODEL_TRUST, _GIVEN_TRUST = Prior(1, 0.3), Prior(5, 1.5)


def _evened(vectors: np.ndarray) -> np.ndarray:
    """Centred, with the strongest directions damped, since the fine ones tell near labels apart."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    scales = (variances.clip(0) + variances.mean() / 2 + 1e-12) ** -_WHITENING
    return unit_length(centred @ (directions * scales)[:, -_DIMENSIONS:])


def _smoothed(vectors: np.ndarray) -> np.ndarray:
    """Drawn towards their nearest neighbours, so that one answer teaches about a whole cluster."""
    count, step = min(_NEIGHBOURS + 1, len(vectors)), _CELLS_AT_ONCE // len(vectors)
    likeness = (vectors[start : start + step] @ vectors.T for start in range(0, len(vectors), step))
    near = np.concatenate([np.argpartition(part, -count, axis=1)[:, -count:].copy() for part in likeness])
    found = vectors
    for _ in range(_PASSES):
        around = sum(found[column] for column in near.T) / count
        found = (1 - _NEIGHBOURS_SHARE) * vectors + _NEIGHBOURS_SHARE * around
    return unit_length(found)


def evidence(log_p: np.ndarray, vectors: np.ndarray, texts: list[str], given: np.ndarray) -> Features:
    evened = _evened(vectors)
    return Features.of(log_p, np.hstack([evened, _smoothed(evened)]) / 2**0.5, texts, given, log_p.shape[1])


def _sources(rows: Features) -> np.ndarray:
    """What the model and the file say of each label, as [source, row, label]."""
    log_p = np.empty(rows.candidates.shape, dtype=np.float32)
    np.put_along_axis(log_p, rows.candidates, rows.log_p, axis=1)
    return np.stack([log_p, np.arange(rows.candidates.shape[1]) == rows.given[:, None]])


class RowLearner:
    def __init__(self, judged: Features, labels: np.ndarray, label_count: int, taught: bool = False) -> None:
        wanted = (np.arange(label_count) == labels[:, None]).astype(np.float32)
        self._fitted = linear.fit(
            judged.vectors, _sources(judged), wanted, [_MODEL_TRUST, _GIVEN_TRUST], _SCALE, _STEPS
        )

    def log_p(self, evidence: Features) -> np.ndarray:
        """For each row's candidates."""
        log_p = self._fitted.log_p(evidence.vectors, _sources(evidence))
        return np.take_along_axis(log_p, evidence.candidates, axis=1)
