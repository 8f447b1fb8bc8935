"""Running a host: sharing a study, offline bundles and health checks."""
