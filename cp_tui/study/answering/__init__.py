"""What rounds and labellings share: labels, opinions, and a person's sitting."""
