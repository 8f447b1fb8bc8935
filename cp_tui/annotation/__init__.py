"""Answers, modes and agreement, as plain logic that knows nothing of the study file."""
