"""The plots in a comparison's HTML report."""

from collections.abc import Callable
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from cp_tui.figures import Interval
from cp_tui.render.formatting import level
from cp_tui.render.plot_style import COLOURS, MARKERS, STYLE, as_a_url
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.results import Comparison, StudyComparison
from cp_tui.text.display import model_title


class Point(NamedTuple):
    x: float
    y: float
    band: Interval | None = None


def _draw_series(axes: Axes, result: Comparison, model: str, points: list[Point], joined: bool = True) -> None:
    number = list(result.models).index(model) % len(COLOURS)
    axes.plot(
        [point.x for point in points],
        [point.y for point in points],
        color=COLOURS[number],
        marker=MARKERS[number],
        markersize=4.5,
        linestyle="-" if joined else "",
        label=model_title(model),
    )
    if banded := [(point.x, *point.band) for point in points if point.band]:
        along, low, high = zip(*banded, strict=True)
        axes.fill_between(along, low, high, color=COLOURS[number], alpha=0.18, linewidth=0)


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
                axes.hlines(point.y, 100 * low, 100 * high, color=COLOURS[number % len(COLOURS)], linewidth=1)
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
    with matplotlib.rc_context(STYLE):
        for caption, draw in _PLOTS.items():
            figure = Figure(figsize=(5, 4), layout="constrained")
            axes = figure.subplots()
            if draw(axes, result, target):
                for axis in (axes.xaxis, axes.yaxis):
                    if axis.get_scale() == "log":
                        _logarithmic(axis)
                axes.grid(alpha=0.25)
                figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize=9)
                found[caption] = as_a_url(figure)
    return found
