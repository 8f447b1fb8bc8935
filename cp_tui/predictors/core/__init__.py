"""What every kind of model shares: its files, its catalog, and running it."""
