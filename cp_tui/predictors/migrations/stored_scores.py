"""The corpus scores of release 0.1, which did not store the sentence and the place of each answer."""

from collections.abc import Callable

import numpy as np

Parts = dict[str, np.ndarray]


def upgraded(parts: Parts, layout: Callable[[int], tuple[np.ndarray, np.ndarray]]) -> Parts:
    """`layout` finds the sentences and the places of so many answers in the corpus."""
    if "places" in parts:
        return parts
    sentences, places = layout(len(parts["scores"]))
    return parts | {"sentences": sentences, "places": places}
