"""`prepare`, `import` and `configure`: adding items and answers to a study."""
