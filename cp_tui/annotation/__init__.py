"""What people say, whether in a round or a labelling: answers, opinions, and the modes in which they are given."""
