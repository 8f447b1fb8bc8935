"""`simulate`: answering from known labels."""
