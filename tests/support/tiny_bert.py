"""The real BERT that is small enough to train in a test."""

TINY = "google/bert_uncased_L-2_H-128_A-2"
