"""Figures from cases, whether those come from a corpus or a study. Nothing here writes to a study."""
