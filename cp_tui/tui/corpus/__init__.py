"""What a labelling adds to the answer page: its stages, its learner and its certificate."""
