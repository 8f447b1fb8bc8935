"""Labels for the rows of a table: one for each row, or any number."""
