"""`label --error`: a bound on the share of wrong labels."""
