"""`compare-models`: the models side by side."""
