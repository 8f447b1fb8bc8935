"""The machine's label for each row in a search, and the chance that it is the sought one instead."""

import numpy as np

from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.suggestions import SURE


def sought_label_second(sought: int, p: np.ndarray, features: Features) -> LabelPredictions:
    """Only a person may give the label that is sought. It stands second, after the likeliest of the others."""
    is_sought = features.candidates == sought
    risk, order = (p * is_sought).sum(axis=1), np.argsort(-(p + 2 * is_sought), axis=1, kind="stable")
    order[:, [0, 1]] = order[:, [1, 0]]
    p, guesses = (np.take_along_axis(part, order[:, :MOST_CANDIDATES], axis=1) for part in (p, features.candidates))
    return LabelPredictions(guesses, np.rint(SURE * p).astype(np.uint8), risk, risk)
