"""What training any model takes: a recipe, the loop, and the run that ends in a calibration."""
