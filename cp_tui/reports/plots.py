"""Plots for the HTML report, as SVG that needs no fonts or scripts."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from cp_tui.evaluation.results.comparison import Comparison, StudyComparison
from cp_tui.evaluation.results.figures import Interval
from cp_tui.reports import set_tables
from cp_tui.reports.formatting import level
from cp_tui.text.display import model_title, printable, shortened

# Okabe and Ito's colours, with a marker each, so that plots survive colour blindness and grey print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>"
_STYLE: Any = {"svg.hashsalt": "cp-tui", "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


class Point(NamedTuple):
    x: float
    y: float
    band: Interval | None = None


def _draw_series(axes: Axes, result: Comparison, model: str, points: list[Point], joined: bool = True) -> None:
    number = list(result.models).index(model) % len(_COLOURS)
    axes.plot(
        [point.x for point in points],
        [point.y for point in points],
        color=_COLOURS[number],
        marker=_MARKERS[number],
        markersize=4.5,
        linestyle="-" if joined else "",
        label=model_title(model),
    )
    if banded := [(point.x, *point.band) for point in points if point.band]:
        along, low, high = zip(*banded, strict=True)
        axes.fill_between(along, low, high, color=_COLOURS[number], alpha=0.18, linewidth=0)


def _lines(axes: Axes, result: Comparison, by_model: dict[str, list[Point]]) -> bool:
    for model, points in by_model.items():
        if points:
            _draw_series(axes, result, model, points)
    return any(by_model.values())


def _logarithmic(axis: Axis) -> None:
    low, high = axis.get_data_interval()
    if high > 300 * low:
        axis.set_major_locator(LogLocator(subs=(1,)))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 4 * low else "all"))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
    axis.set_minor_formatter(NullFormatter())


def _coverage(axes: Axes, result: Comparison, target: str) -> bool:
    curves = [curve for curve in result.curves if curve.target == target]
    promised = [point.confidence * 100 for point in curves[0].points]
    axes.plot(promised, promised, "--", color="grey", linewidth=1, label="promised")
    axes.set(xlabel="Confidence (%)", ylabel="Covered (%)")
    by_model = {
        curve.model: [
            Point(100 * point.confidence, 100 * point.coverage, _in_percent(point.coverage_interval))
            for point in curve.points
            if point.coverage
        ]
        for curve in curves
    }
    return _lines(axes, result, by_model)


def _in_percent(interval: Interval | None) -> Interval | None:
    return (100 * interval[0], 100 * interval[1]) if interval else None


def _size(axes: Axes, result: Comparison, target: str) -> bool:
    curves = [curve for curve in result.curves if curve.target == target]
    axes.set(xlabel="Confidence (%)", ylabel="Mean set size", yscale="log")
    by_model = {
        curve.model: [Point(100 * p.confidence, p.mean_size, p.mean_size_interval) for p in curve.points if p.mean_size]
        for curve in curves
    }
    return _lines(axes, result, by_model)


def _growth(axes: Axes, result: Comparison, target: str) -> bool:
    if not isinstance(result, StudyComparison) or not result.growth:
        return False
    size_label = f"Mean size of {level(result.main_confidence)} sets"
    axes.set(xlabel="Judged calibration items", ylabel=size_label, xscale="log", yscale="log")
    by_model = {
        curve.model: [Point(p.items, p.mean_size, p.mean_size_interval) for p in curve.points if p.mean_size]
        for curve in result.growth
        if curve.target == target
    }
    return _lines(axes, result, by_model)


def _genres(axes: Axes, result: Comparison, target: str) -> bool:
    rows = [row for row in set_tables.readable(result.groups, result.small_groups, target) if row.by == "genre"]
    sizes = {row.group: row.n for row in rows}
    if not sizes:
        return False
    for number, model in enumerate(result.models):
        shift = 0.6 * ((number + 0.5) / len(result.models) - 0.5)  # so that the models' bars do not overlap
        own = [row for row in rows if row.model == model]
        points = [Point(100 * (row.coverage or 0), list(sizes).index(row.group) + shift) for row in own]
        for row, point in zip(own, points, strict=True):
            if row.coverage_interval:
                low, high = row.coverage_interval
                axes.hlines(point.y, 100 * low, 100 * high, color=_COLOURS[number % len(_COLOURS)], linewidth=1)
        _draw_series(axes, result, model, points, joined=False)
    axes.axvline(result.main_confidence * 100, linestyle="--", color="grey", linewidth=1)
    axes.set_yticks(range(len(sizes)), [f"{name} ({count:,})" for name, count in sizes.items()], fontsize=8)
    axes.set(xlabel="Covered (%), with 95% interval")
    axes.invert_yaxis()
    return True


_PLOTS: dict[str, Callable[[Axes, Comparison, str], bool]] = {
    "Coverage against confidence": _coverage,
    "Set size against confidence": _size,
    "Set size against the number of judgments": _growth,
    "Coverage by genre": _genres,
}


def plots(result: Comparison, target: str) -> dict[str, str]:
    """Returns each plot that has something to show as a data URL, under its caption."""
    found = {}
    with matplotlib.rc_context(_STYLE):
        for caption, draw in _PLOTS.items():
            figure = Figure(figsize=(5, 4), layout="constrained")
            axes = figure.subplots()
            if draw(axes, result, target):
                for axis in (axes.xaxis, axes.yaxis):
                    if axis.get_scale() == "log":
                        _logarithmic(axis)
                axes.grid(alpha=0.25)
                figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize=9)
                found[caption] = _as_a_url(figure)
    return found


def _as_a_url(figure: Figure) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def of_labels(series: Mapping[str, Sequence[tuple[str, float | None, Interval | None]]], measure: str) -> str:
    """A line for each label, with a point and any interval from each series, as a data URL."""
    names = [name for name, _, _ in next(iter(series.values()))]
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # The font lacks some scripts.
        figure = Figure(figsize=(5, 1.4 + len(names) * (0.12 + 0.1 * len(series))), layout="constrained")
        axes = figure.subplots()
        for number, (title, points) in enumerate(series.items()):
            shift, colour = (number - (len(series) - 1) / 2) * 0.25, _COLOURS[number]
            shown = [
                (100 * value, line + shift, ends) for line, (_, value, ends) in enumerate(points) if value is not None
            ]
            axes.plot([it[0] for it in shown], [it[1] for it in shown], _MARKERS[number], color=colour, label=title)
            for height, (low, high) in ((height, ends) for _, height, ends in shown if ends):
                axes.hlines(height, 100 * low, 100 * high, color=colour, linewidth=1)
        axes.set_yticks(range(len(names)), [shortened(printable(name), 32) for name in names], fontsize=8)
        axes.set(xlabel=measure, ylim=(len(names) - 0.5, -0.5))
        axes.grid(alpha=0.25)
        figure.legend(frameon=False, loc="outside upper center", ncols=3, fontsize=8)
        return _as_a_url(figure)
