"""The people of a study: their names, and excluding, renaming or erasing them."""
