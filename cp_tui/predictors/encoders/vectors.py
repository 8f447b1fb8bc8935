"""Tables with a vector in each row."""

import numpy as np


def unit_length(vectors: np.ndarray, shortest: float = 1e-9) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(shortest)


def widened(table: np.ndarray, width: int) -> np.ndarray:
    """Cuts or pads a table with zeros to `width` columns, since a single text's vector is shorter than a pair's."""
    return np.pad(table[:, :width], [(0, 0), (0, max(0, width - table.shape[1]))])
