"""The screens of a labelling, and the learner that runs beside them."""
