"""Heads that turn a transformer's output into whole words, phrases and Brown's tags."""
