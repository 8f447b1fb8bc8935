"""Plots for the HTML report, as SVG that needs no fonts or scripts."""

import base64
import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from cp_tui.reports.tables import Result, level
from cp_tui.text.display import model_title

# Okabe and Ito's colours, with a marker each, so that plots survive colour blindness and grey print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>"


def _style(result: Result, model: str) -> dict[str, Any]:
    number = list(result["models"]).index(model) % len(_COLOURS)
    return {
        "color": _COLOURS[number],
        "marker": _MARKERS[number],
        "markersize": 4.5,
        "label": model_title(model),
    }


def _of(result: Result, part: str, target: str) -> list[Result]:
    return [entry for entry in result.get(part, ()) if entry["target"] == target]


def _lines(axes: Any, result: Result, entries: list[Result], x: str, y: str, scale: tuple[int, int]) -> bool:
    drawn = False
    for entry in entries:
        if points := [(point[x] * scale[0], point[y] * scale[1]) for point in entry["points"] if point[y]]:
            axes.plot(*zip(*points, strict=True), **_style(result, entry["model"]))
            drawn = True
    return drawn


def _logarithmic(axis: Any) -> None:
    low, high = axis.get_data_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else "all"))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
    axis.set_minor_formatter(NullFormatter())


def _coverage(axes: Any, result: Result, target: str) -> bool:
    curves = _of(result, "curves", target)
    promised = [point["confidence"] * 100 for point in curves[0]["points"]]
    axes.plot(promised, promised, "--", color="grey", linewidth=1, label="promised")
    axes.set(xlabel="Confidence (%)", ylabel="Coverage (%)")
    return _lines(axes, result, curves, "confidence", "coverage", (100, 100))


def _size(axes: Any, result: Result, target: str) -> bool:
    axes.set(xlabel="Confidence (%)", ylabel="Mean set size", yscale="log")
    return _lines(axes, result, _of(result, "curves", target), "confidence", "mean_size", (100, 1))


def _growth(axes: Any, result: Result, target: str) -> bool:
    size_label = f"Mean size of {level(result['main_confidence'])} sets"
    axes.set(xlabel="Judged calibration items", ylabel=size_label, xscale="log", yscale="log")
    return _lines(axes, result, _of(result, "growth", target), "items", "mean_size", (1, 1))


def _genres(axes: Any, result: Result, target: str) -> bool:
    rows = [row for row in _of(result, "groups", target) if row["by"] == "genre"]
    sizes = {row["group"]: row["n"] for row in rows}
    for number, model in enumerate(result["models"]):
        own = [row for row in rows if row["model"] == model]
        places = [list(sizes).index(row["group"]) + 0.6 * ((number + 0.5) / len(result["models"]) - 0.5) for row in own]
        ends = [[100 * end for end in row["coverage_interval"] or [row["coverage"]] * 2] for row in own]
        style = _style(result, model)
        axes.hlines(places, *zip(*ends, strict=True), color=style["color"], linewidth=1)
        axes.plot([100 * row["coverage"] for row in own], places, linestyle="", **style)
    axes.axvline(result["main_confidence"] * 100, linestyle="--", color="grey", linewidth=1)
    axes.set_yticks(range(len(sizes)), [f"{name} ({count:,})" for name, count in sizes.items()], fontsize=8)
    axes.set(xlabel="Coverage (%), with 95% interval")
    axes.invert_yaxis()
    return True


_PLOTS: dict[str, Callable[[Any, Result, str], bool]] = {
    "Coverage against confidence": _coverage,
    "Set size against confidence": _size,
    "Set size against the number of judgments": _growth,
    "Coverage by genre": _genres,
}


def plots(result: Result, target: str) -> dict[str, str]:
    """Each plot that has something to show, by caption, as a data URL."""
    found = {}
    settings: Any = {
        "svg.hashsalt": "cp-tui",
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(settings):
        for caption, draw in _PLOTS.items():
            figure = Figure(figsize=(5, 4), layout="constrained")
            axes = figure.subplots()
            if draw(axes, result, target):
                for axis in (axes.xaxis, axes.yaxis):
                    if axis.get_scale() == "log":
                        _logarithmic(axis)
                axes.grid(alpha=0.25)
                figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize=9)
                svg = io.BytesIO()
                figure.savefig(svg, format="svg", metadata={"Date": None})
                found[caption] = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return found
