"""`norms`: cloze norms."""
