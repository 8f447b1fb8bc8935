"""Tables and figures as terminal text, HTML, CSV and LaTeX."""
