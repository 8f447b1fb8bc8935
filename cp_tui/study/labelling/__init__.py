"""The corpus that a study labels: its text, its steps, people's verdicts, and the queue."""
