"""Sentences, and how they are asked about and shown."""
