"""Models that give every label a probability. Only this package and training import torch."""
