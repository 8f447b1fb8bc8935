"""A report's plots for its HTML page, as SVG that needs no fonts or scripts."""

import base64
import io
import warnings
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib import axis as drawn_axis
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from cp_tui.render.colours import REFERENCE, colour_of
from cp_tui.render.report import Plot, PlotPanel, Series
from cp_tui.text.display import printable, shortened

_MARKERS = "os^Dv<>"  # With a marker for each series, a plot survives grey print.
_STYLE: Any = {"svg.hashsalt": "cp-tui", "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
_WIDTH, _HEIGHT_OF_CURVES = 5, 4  # in inches
_LONGEST_CATEGORY = 32


def pictures(plot: Plot) -> list[tuple[str, str]]:
    """The caption and the data URL of each panel that has something to show."""
    markers = dict(zip(plot.legend, cycle(_MARKERS)))
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # The font lacks some scripts.
        return [(panel.caption, _as_a_url(_figure(panel, markers))) for panel in plot.drawn_panels]


def _figure(panel: PlotPanel, markers: dict[str, str]) -> Figure:
    rows = len(panel.y.categories)
    height = 1.4 + rows * (0.12 + 0.1 * len(panel.series)) if rows else _HEIGHT_OF_CURVES
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=printable(panel.x.label), ylabel=printable(panel.y.label))
    axes.grid(alpha=0.25)
    titles = []
    for line in panel.references:
        axes.plot([line.start.x, line.end.x], [line.start.y, line.end.y], "--", color=REFERENCE, linewidth=1)
        titles.append(line.title)
    for number, series in enumerate(panel.series):
        if not series.points:
            continue
        if rows:
            shift = 0.6 * ((number + 0.5) / len(panel.series) - 0.5)  # so that the intervals do not overlap
            _draw_dots(axes, series, markers[series.name], shift)
        else:
            _draw_curve(axes, series, markers[series.name])
        titles.append(series.title)
    if rows:
        names = [shortened(printable(name), _LONGEST_CATEGORY) for name in panel.y.categories]
        axes.set_yticks(range(rows), names, fontsize=8)
        axes.set_ylim(rows - 0.5, -0.5)
    if panel.x.logarithmic:
        axes.set_xscale("log")
        _mark_logarithmically(axes.xaxis)
    if panel.y.logarithmic:
        axes.set_yscale("log")
        _mark_logarithmically(axes.yaxis)
    legend = [printable(title) for title in titles]
    figure.legend(axes.get_lines(), legend, frameon=False, loc="outside upper center", ncols=3, fontsize=9)
    return figure


def _draw_curve(axes: Axes, series: Series, marker: str) -> None:
    colour = colour_of(series.name)
    xs, ys = [point.x for point in series.points], [point.y for point in series.points]
    axes.plot(xs, ys, color=colour, marker=marker, markersize=4.5)
    banded = [(point.x, *point.interval) for point in series.points if point.interval]
    if banded:
        along, low, high = zip(*banded, strict=True)
        axes.fill_between(along, low, high, color=colour, alpha=0.18, linewidth=0)


def _draw_dots(axes: Axes, series: Series, marker: str, shift: float) -> None:
    colour = colour_of(series.name)
    xs, ys = [point.x for point in series.points], [point.y + shift for point in series.points]
    axes.plot(xs, ys, color=colour, marker=marker, markersize=4.5, linestyle="")
    for point in series.points:
        if point.interval:
            axes.hlines(point.y + shift, *point.interval, color=colour, linewidth=1)


def _mark_logarithmically(axis: drawn_axis.Axis) -> None:
    low, high = axis.get_data_interval()
    if high > 300 * low:
        axis.set_major_locator(LogLocator(subs=(1,)))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 4 * low else "all"))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
    axis.set_minor_formatter(NullFormatter())


def _as_a_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
