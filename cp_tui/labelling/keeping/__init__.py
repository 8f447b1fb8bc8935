"""Labels that exist already: `label --keep-labels`, `import` of a colleague's sheet, and a file's own list."""
