"""One model of a report, and its drawing as terminal text, HTML, CSV and LaTeX."""
