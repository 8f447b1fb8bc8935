"""Prediction sets: rounds of items, and what their judgments show."""
