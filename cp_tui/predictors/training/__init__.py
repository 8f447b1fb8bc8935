"""What training any model takes: its recipe, the one loop, and the run that ends in a calibration."""
