"""Models that give every label a probability, each family with its training beside it."""
