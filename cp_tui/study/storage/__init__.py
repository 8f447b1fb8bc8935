"""The study as a SQLite file: opening, locking, upgrading and backing it up."""
