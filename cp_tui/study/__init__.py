"""The study file: its items, queue, judgments and stored calibrations."""
