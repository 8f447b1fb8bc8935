"""Having the models read a corpus."""
