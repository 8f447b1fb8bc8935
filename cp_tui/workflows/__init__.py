"""What each command does: the steps that join corpora, models and studies."""
