"""Nonconformity scores: the smaller, the more plausible the label."""

import numpy as np
from numpy.typing import ArrayLike


def negative_log(probabilities: ArrayLike) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(probabilities, dtype=np.float64)


def adaptive(scores: np.ndarray, draw: float) -> np.ndarray:
    """Randomised APS (Romano et al., arXiv 2006.02544) for one item, from its -log p scores.

    APS is the mass of the likelier labels plus `draw` times the label's own. This returns -log of
    one minus that, which orders labels alike and keeps apart the rare ones near a mass of 1.
    """
    order = np.argsort(-scores)
    ascending = np.exp(-scores[order].astype(np.float64))
    result = np.empty(len(scores), dtype=np.float32)
    result[order] = negative_log(np.cumsum(ascending) - draw * ascending)
    return result
