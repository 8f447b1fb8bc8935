"""Labelling a whole corpus with a certified error rate."""
