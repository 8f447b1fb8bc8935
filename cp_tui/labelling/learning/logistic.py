"""From logits to probabilities and to the learner's loss. SciPy has some of this, but is slow to import."""

import numpy as np


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """For each row, whose candidates rule each other out."""
    lowered = logits - logits.max(axis=1, keepdims=True)
    return lowered - np.log(np.exp(lowered).sum(axis=1, keepdims=True))


def log_sigmoid(logits: np.ndarray) -> np.ndarray:
    """For each candidate on its own."""
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_sigmoid(logits))


def surprise(logits: np.ndarray, wanted: np.ndarray, independent: bool) -> tuple[float, np.ndarray]:
    """The cross-entropy with the `wanted` shares, and its slope along each logit."""
    if independent:
        log_p = log_sigmoid(logits)
        each = (1 - wanted) * logits - log_p
        return float(each.sum(dtype=np.float64)), np.exp(log_p) - wanted
    log_p = log_softmax(logits)
    return -float((wanted * log_p).sum(dtype=np.float64)), np.exp(log_p) * wanted.sum(axis=1, keepdims=True) - wanted
