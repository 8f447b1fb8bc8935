"""Annotation with guarantees: conformal prediction sets, and whole corpora labelled with a certified error rate.

The names here are the whole public interface. Every submodule is internal.
"""

from cp_tui._api.labelling import label, labelled, predict, status
from cp_tui._api.sets import CalibratedSets, calibrate, fill, read_judgments
from cp_tui.errors import CpTuiError

__all__ = [
    "CalibratedSets",
    "CpTuiError",
    "calibrate",
    "fill",
    "label",
    "labelled",
    "predict",
    "read_judgments",
    "status",
]
