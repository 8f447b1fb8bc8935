"""An encoder's vectors for a table's rows, made easier to learn from. Each step works in parts, to save memory."""

from collections.abc import Callable

import numpy as np

from cp_tui.kinds.rows.neighbours import nearest
from cp_tui.labelling.learning.features import coarsened
from cp_tui.labelling.learning.settings import NEIGHBOURS, NEIGHBOURS_SHARE, ROW_DIMENSIONS, SMOOTHING_PASSES, WHITENING
from cp_tui.predictors.encoders.vectors import unit_length

_ROWS_AT_ONCE = 5_000


def _parts(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def _evened(vectors: np.ndarray) -> np.ndarray:
    """Centred, with the strongest directions damped, since the fine ones tell near labels apart."""
    centre, parts = vectors.mean(axis=0), _parts(len(vectors))
    covariance = sum((centred := vectors[part] - centre).T @ centred for part in parts) / len(vectors)
    variances, directions = np.linalg.eigh(covariance)
    scales = (variances.clip(0) + variances.mean() / 2 + 1e-12) ** -WHITENING
    projection = (directions * scales)[:, -ROW_DIMENSIONS:]
    found = np.empty((len(vectors), projection.shape[1]), dtype=np.float32)
    for part in parts:
        found[part] = unit_length((vectors[part] - centre) @ projection)
    return found


def _smoothed(vectors: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Drawn towards their nearest neighbours, so that one answer teaches about a whole cluster."""
    found = vectors
    for _ in range(SMOOTHING_PASSES):
        before, found = found, np.empty_like(vectors)
        for part in _parts(len(vectors)):
            found[part] = (1 - NEIGHBOURS_SHARE) * vectors[part] + NEIGHBOURS_SHARE * before[near[part]].mean(axis=1)
    return found


def coarse_vectors(vectors: np.ndarray, meanwhile: Callable[[], None] = lambda: None) -> np.ndarray:
    """They are already as coarse as `Features` keeps them. `meanwhile` is called often."""
    evened = _evened(vectors)
    smoothed = _smoothed(evened, nearest(evened, NEIGHBOURS + 1, meanwhile))
    both = (np.hstack([evened[part], unit_length(smoothed[part])]) / 2**0.5 for part in _parts(len(vectors)))
    return np.concatenate(list(map(coarsened, both)))
