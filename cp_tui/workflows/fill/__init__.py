"""Sets for a user's own text."""
