"""`fill`: sets for a user's own text."""
