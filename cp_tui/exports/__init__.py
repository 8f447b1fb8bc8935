"""A study's exports: writing them, and reading another copy's."""
