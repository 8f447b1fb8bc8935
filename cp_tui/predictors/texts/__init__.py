"""Models that label whole texts."""
