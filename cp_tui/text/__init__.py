"""Sentences, tags and how they are shown."""
