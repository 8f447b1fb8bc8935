"""The learner and the planner behind `label`: arrays in, the next step out."""
