"""Calibrations, comparisons, norms and sets, from what a study holds."""
