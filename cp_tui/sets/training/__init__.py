"""`train`: a model from a recipe, or an adapter from a study."""
