"""Looking after a study: its settings, people, backups and exports."""
