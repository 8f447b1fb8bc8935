"""The entities of each sentence."""
