"""Opening a study for someone to annotate or review."""
