"""Choosing the models that a study uses."""
