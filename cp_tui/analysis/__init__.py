"""Work that joins models, studies and the conformal core."""
