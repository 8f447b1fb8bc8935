"""Multinomial regression with normal priors, which corrects what some sources already say of each label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

_BIAS_SCALE = 0.5


class Prior(NamedTuple):
    mean: float
    scale: float


class Linear(NamedTuple):
    trust: np.ndarray  # in each source
    dense: np.ndarray  # [dimension, label]
    bias: np.ndarray

    def log_p(self, vectors: np.ndarray, sources: np.ndarray) -> np.ndarray:
        return log_softmax(np.tensordot(self.trust, sources, 1) + vectors @ self.dense + self.bias, axis=1)


def fit(
    vectors: np.ndarray, sources: np.ndarray, wanted: np.ndarray, trust: Sequence[Prior], scale: float, steps: int
) -> Linear:
    """`sources` is [source, row, label], and `wanted` has each row's share for each label.

    `scale` is how far a vector of length one is expected to move a label's log odds.
    """
    means, scales = np.array(trust).T
    shape = (vectors.shape[1], sources.shape[2])

    def of(weights: np.ndarray) -> Linear:
        own, bias, dense = np.split(weights, [len(means), len(means) + shape[1]])
        parts = (means + scales * own, scale * dense.reshape(shape), _BIAS_SCALE * bias)
        return Linear(*(part.astype(np.float32) for part in parts))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = of(weights).log_p(vectors, sources)
        excess = np.exp(log_p) - wanted
        slopes = (
            scales * (sources * excess).sum(axis=(1, 2), dtype=np.float64),
            _BIAS_SCALE * excess.sum(axis=0),
            scale * (vectors.T @ excess).ravel(),
        )
        return weights @ weights / 2 - (log_p * wanted).sum(dtype=np.float64), weights + np.concatenate(slopes)

    start = np.zeros(len(means) + (shape[0] + 1) * shape[1])
    if not len(vectors):
        return of(start)
    return of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps, "maxcor": 6}).x)
