"""What real terminals and slow links do to keys and to text, and how the app copes."""
