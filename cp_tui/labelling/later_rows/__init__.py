"""Rows that arrive later: in a file that has grown, or in a new study that takes an older one's answers."""
