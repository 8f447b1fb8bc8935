"""The labelling of a corpus: its text, its steps, people's opinions, and the queue."""
