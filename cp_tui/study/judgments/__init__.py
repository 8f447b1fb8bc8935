"""What people have said and what they have seen, in rounds, labellings and reviews alike."""
