"""The terminal app. It holds no SQL and no statistics, and never imports a model."""
