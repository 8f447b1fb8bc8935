"""From a terminal's bytes to the page in front, and back."""
