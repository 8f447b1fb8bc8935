"""Conformal prediction sets for blanks in text, recalibrated by people's judgments.

The names here are the whole public interface. Every submodule is internal.
"""

from cp_tui._api import CalibratedSets, calibrate, fill, read_judgments
from cp_tui.errors import CpTuiError

__all__ = ["CalibratedSets", "CpTuiError", "calibrate", "fill", "read_judgments"]
