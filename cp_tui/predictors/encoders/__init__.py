"""Pretrained transformers, as sources of vectors and wordpiece probabilities."""
