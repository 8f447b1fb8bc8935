"""`label --find`: a search for one rare label, with a bound on how many of its rows are missed."""
