"""The multilingual tagger."""
