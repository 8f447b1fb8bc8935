"""Models that give every label a probability, each with its training beside it."""
