"""Rounds of items that calibrate sets: their queue, judgments, predictions and calibrations."""
