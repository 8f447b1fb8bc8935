"""A lab's own files of sentences and answers, as items and judgments."""
