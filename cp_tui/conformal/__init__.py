"""Inductive conformal prediction over plain NumPy arrays."""
