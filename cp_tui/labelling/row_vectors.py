"""An encoder's vectors for a table's rows, made easier to learn from."""

import numpy as np

from cp_tui.labelling.settings import NEIGHBOURS, NEIGHBOURS_SHARE, ROW_DIMENSIONS, SMOOTHING_PASSES, WHITENING
from cp_tui.predictors.encoders.vectors import unit_length

_CELLS_AT_ONCE = 20_000_000


def _evened(vectors: np.ndarray) -> np.ndarray:
    """Centred, with the strongest directions damped, since the fine ones tell near labels apart."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    scales = (variances.clip(0) + variances.mean() / 2 + 1e-12) ** -WHITENING
    return unit_length(centred @ (directions * scales)[:, -ROW_DIMENSIONS:])


def _smoothed(vectors: np.ndarray) -> np.ndarray:
    """Drawn towards their nearest neighbours, so that one answer teaches about a whole cluster."""
    count, step = min(NEIGHBOURS + 1, len(vectors)), _CELLS_AT_ONCE // len(vectors)
    likeness = (vectors[start : start + step] @ vectors.T for start in range(0, len(vectors), step))
    near = np.concatenate([np.argpartition(part, -count, axis=1)[:, -count:].copy() for part in likeness])
    found = vectors
    for _ in range(SMOOTHING_PASSES):
        around = sum(found[column] for column in near.T) / count
        found = (1 - NEIGHBOURS_SHARE) * vectors + NEIGHBOURS_SHARE * around
    return unit_length(found)


def for_the_learner(vectors: np.ndarray) -> np.ndarray:
    evened = _evened(vectors)
    return np.hstack([evened, _smoothed(evened)]) / 2**0.5
