"""Fitting the heads on a transformer's output."""
