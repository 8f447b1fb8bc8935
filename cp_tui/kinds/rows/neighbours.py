"""Each row's nearest rows, in a time that grows about as the table does."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np

_COMPARED_WITH_ALL = 20_000  # Up to so many rows, that takes only seconds.
_ROWS_IN_A_CLUSTER, _CLUSTERS_NEAR_A_ROW = 250, 24
_SAMPLED_FOR_A_CLUSTER, _CLUSTERING_PASSES = 50, 10
_CELLS_AT_ONCE = 2_000_000


def nearest(vectors: np.ndarray, count: int, meanwhile: Callable[[], None]) -> np.ndarray:
    """For vectors of length one, the numbers of each row's `count` nearest, itself among them.

    In a large table a few are near rather than nearest. `meanwhile` is called often.
    """
    if len(vectors) <= _COMPARED_WITH_ALL:
        return _most_like(vectors, vectors, min(count, len(vectors)), meanwhile)
    near = np.empty((len(vectors), count), dtype=int)
    for members, around in _clusters(vectors):
        if len(around) < count:
            around = np.arange(len(vectors))
        near[members] = around[_most_like(vectors[members], vectors[around], count, meanwhile)]
    return near


def _clusters(vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each cluster, its own rows, and all the rows that have it among their nearest clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize

    count = len(vectors) // _ROWS_IN_A_CLUSTER
    sample = vectors[np.random.default_rng(0).choice(len(vectors), count * _SAMPLED_FOR_A_CLUSTER, replace=False)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Twin rows may leave clusters empty.
        clustering = KMeans(count, init="random", n_init=1, max_iter=_CLUSTERING_PASSES, random_state=0).fit(sample)
    near = _most_like(vectors, normalize(clustering.cluster_centers_), _CLUSTERS_NEAR_A_ROW, lambda: None)
    for cluster in np.unique(near[:, 0]):
        yield np.flatnonzero(near[:, 0] == cluster), np.flatnonzero(near == cluster) // _CLUSTERS_NEAR_A_ROW


def _most_like(vectors: np.ndarray, others: np.ndarray, count: int, meanwhile: Callable[[], None]) -> np.ndarray:
    """For each vector, the numbers of so many of the others, from the nearest on."""
    found, size = np.empty((len(vectors), count), dtype=int), max(1, _CELLS_AT_ONCE // len(others))
    for start in range(0, len(vectors), size):
        likeness = vectors[start : start + size] @ others.T
        for column in range(count):
            found[start : start + size, column] = best = likeness.argmax(axis=1)
            likeness[np.arange(len(best)), best] = -np.inf
        meanwhile()
    return found
