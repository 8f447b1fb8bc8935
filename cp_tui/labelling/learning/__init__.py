"""The learner, which corrects a model's probabilities by people's answers."""
