"""Results as terminal tables, plots, HTML, CSV and LaTeX."""
