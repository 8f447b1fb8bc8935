"""The tabs that a study's lead has besides the one for answering."""
