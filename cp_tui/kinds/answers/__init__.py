"""The words of a passage that answer a question."""
