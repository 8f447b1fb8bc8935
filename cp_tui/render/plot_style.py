"""How plots look in an HTML report, as SVG that needs no fonts or scripts."""

import base64
import io
from typing import Any

from matplotlib.figure import Figure

# Okabe and Ito's colours, with a marker each, so that plots survive colour blindness and grey print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>"
STYLE: Any = {"svg.hashsalt": "cp-tui", "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def as_a_url(figure: Figure) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
