"""Choosing the models that a study's rounds use."""
