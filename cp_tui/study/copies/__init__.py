"""Moving a study's rows between copies of it."""
