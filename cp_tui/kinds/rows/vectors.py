"""An encoder's vectors for a table's rows, made easier to learn from. Each step works in parts, to save memory."""

from collections.abc import Callable

import numpy as np

from cp_tui.kinds.rows.neighbours import nearest
from cp_tui.labelling.learning.features import coarsened
from cp_tui.labelling.learning.settings import NEIGHBOURS, NEIGHBOURS_SHARE, ROW_DIMENSIONS, SMOOTHING_PASSES, WHITENING
from cp_tui.predictors.encoders.vectors import unit_length

_ROWS_AT_ONCE, _COLUMNS_AT_ONCE = 2_000, 16


def parts_of(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def evened(vectors: np.ndarray) -> np.ndarray:
    """Centred, with the strongest directions damped, since the fine ones tell near labels apart."""
    centre, parts = vectors.mean(axis=0), parts_of(len(vectors))
    covariance = sum((centred := vectors[part] - centre).T @ centred for part in parts) / len(vectors)
    variances, directions = np.linalg.eigh(covariance)
    scales = (variances.clip(0) + variances.mean() / 2 + 1e-12) ** -WHITENING
    projection = (directions * scales)[:, -ROW_DIMENSIONS:]
    found = np.empty((len(vectors), projection.shape[1]), dtype=np.float32)
    for part in parts:
        found[part] = unit_length((vectors[part] - centre) @ projection)
    return found


def _smooth(vectors: np.ndarray, near: np.ndarray) -> None:
    """Draws them towards their nearest neighbours, so that one answer teaches about a whole cluster."""
    for start in range(0, vectors.shape[1], _COLUMNS_AT_ONCE):
        own = vectors[:, start : start + _COLUMNS_AT_ONCE]
        found = own.copy()
        for _ in range(SMOOTHING_PASSES):
            around = sum(found[each] for each in near.T) / near.shape[1]
            found = (1 - NEIGHBOURS_SHARE) * own + NEIGHBOURS_SHARE * around
        own[:] = found


def coarse_vectors(even: np.ndarray, meanwhile: Callable[[], None]) -> np.ndarray:
    """Each evened vector beside a smoothed copy, as coarse as `Features` keeps them.

    It overwrites `even`, to save memory. `meanwhile` is called often.
    """
    near, parts = nearest(even, NEIGHBOURS + 1, meanwhile), parts_of(len(even))
    found = np.empty((len(even), 2, even.shape[1]), dtype=np.int8)
    for part in parts:
        found[part, 0] = coarsened(even[part] / 2**0.5)
    _smooth(even, near)
    for part in parts:
        found[part, 1] = coarsened(unit_length(even[part]) / 2**0.5)
    return found.reshape(len(even), -1)
