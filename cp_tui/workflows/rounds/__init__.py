"""Adding items and answers to a study."""
