"""Choosing what people are asked next, up to the freeze and its sample."""
