"""The Brown corpus: finding it, reading it once, and splitting it."""
