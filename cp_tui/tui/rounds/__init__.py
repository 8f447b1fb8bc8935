"""What a round adds to the answer page: the models' sets, and the trial's suggestions."""
