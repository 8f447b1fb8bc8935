"""Conformal prediction sets for blanks in text, recalibrated by people's judgments."""
