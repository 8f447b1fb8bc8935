"""An encoder's vectors for a table's rows, made easier to learn from. Each step works in parts, to save memory."""

from collections.abc import Callable

import numpy as np

from cp_tui.labelling.learning.features import coarsened
from cp_tui.labelling.learning.settings import NEIGHBOURS, NEIGHBOURS_SHARE, ROW_DIMENSIONS, SMOOTHING_PASSES, WHITENING
from cp_tui.predictors.encoders.vectors import unit_length

_CELLS_AT_ONCE, _ROWS_AT_ONCE = 5_000_000, 5_000
_PARTS_BETWEEN_CALLS = 200


def _parts(count: int, size: int = _ROWS_AT_ONCE) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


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


def _nearest(vectors: np.ndarray, meanwhile: Callable[[], None]) -> np.ndarray:
    """Each row's nearest rows, itself among them."""
    near = np.empty((len(vectors), min(NEIGHBOURS + 1, len(vectors))), dtype=int)
    for number, part in enumerate(_parts(len(vectors), max(1, _CELLS_AT_ONCE // len(vectors))), start=1):
        likeness = vectors[part] @ vectors.T
        for column in range(near.shape[1]):
            near[part, column] = best = likeness.argmax(axis=1)
            likeness[np.arange(len(best)), best] = -np.inf
        if not number % _PARTS_BETWEEN_CALLS:
            meanwhile()
    return near


def _smoothed(vectors: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Drawn towards their nearest neighbours, so that one answer teaches about a whole cluster."""
    found = vectors
    for _ in range(SMOOTHING_PASSES):
        before, found = found, np.empty_like(vectors)
        for part in _parts(len(vectors)):
            found[part] = (1 - NEIGHBOURS_SHARE) * vectors[part] + NEIGHBOURS_SHARE * before[near[part]].mean(axis=1)
    return found


def coarse_vectors(vectors: np.ndarray, meanwhile: Callable[[], None] = lambda: None) -> np.ndarray:
    """They are already as coarse as `Features` keeps them. `meanwhile` is called every few seconds."""
    evened = _evened(vectors)
    smoothed = _smoothed(evened, _nearest(evened, meanwhile))
    both = (np.hstack([evened[part], unit_length(smoothed[part])]) / 2**0.5 for part in _parts(len(vectors)))
    return np.concatenate(list(map(coarsened, both)))
