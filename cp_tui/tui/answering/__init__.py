"""The page on which people answer, which rounds, labellings and reviews share."""
