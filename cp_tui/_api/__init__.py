"""The public functions. They import what they need when called, so that `import cp_tui` stays quick."""
