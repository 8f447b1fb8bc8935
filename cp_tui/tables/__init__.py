"""Reading rows from a user's table, however it was saved."""
