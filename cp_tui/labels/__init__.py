"""`labels`: listing and changing a study's own labels."""
