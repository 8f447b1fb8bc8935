"""The plots of a comparison, each for one target."""

from cp_tui.render.formatting import level
from cp_tui.render.report import Axis, Plot, PlotPanel, Point, ReferenceLine, Series, in_percent
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.results import Comparison, Curve, StudyComparison
from cp_tui.text.display import model_title

_CONFIDENCE = Axis("Confidence %")


def curves_plot(result: Comparison, target: str) -> Plot:
    """Coverage and mean set size against the level, for each model."""
    curves = [curve for curve in result.curves if curve.target == target]
    return Plot(f"{target}, by confidence in %", [_coverage(curves), _size(curves)])


def further_plots(result: Comparison, target: str) -> list[Plot]:
    every = [
        Plot(f"{target}, by judged calibration items", [_growth(result, target)]),
        Plot(f"{target}, by genre", [_genres(result, target)]),
    ]
    return [plot for plot in every if plot.drawn_panels]


def _series(model: str, points: list[Point]) -> Series:
    return Series(model, model_title(model), points)


def _coverage(curves: list[Curve]) -> PlotPanel:
    series = []
    for curve in curves:
        points = [
            Point(100 * point.confidence, 100 * point.coverage, in_percent(point.coverage_interval))
            for point in curve.points
            if point.coverage
        ]
        series.append(_series(curve.model, points))
    levels = [100 * point.confidence for point in curves[0].points]
    lowest, highest = min(levels), max(levels)
    promised = ReferenceLine("promised", Point(lowest, lowest), Point(highest, highest))
    return PlotPanel(
        "Coverage against confidence, with 95% intervals", _CONFIDENCE, Axis("Covered %"), series, [promised]
    )


def _size(curves: list[Curve]) -> PlotPanel:
    series = []
    for curve in curves:
        points = [
            Point(100 * point.confidence, point.mean_size, point.mean_size_interval)
            for point in curve.points
            if point.mean_size
        ]
        series.append(_series(curve.model, points))
    size = Axis("Mean set size", logarithmic=True)
    return PlotPanel("Set size against confidence, with 95% intervals", _CONFIDENCE, size, series)


def _growth(result: Comparison, target: str) -> PlotPanel:
    curves = result.growth if isinstance(result, StudyComparison) and result.growth else []
    series = []
    for curve in curves:
        if curve.target == target:
            points = [Point(it.items, it.mean_size, it.mean_size_interval) for it in curve.points if it.mean_size]
            series.append(_series(curve.model, points))
    items = Axis("Judged calibration items", logarithmic=True)
    size = Axis(f"Mean {level(result.main_confidence)} set size", logarithmic=True)
    return PlotPanel("Set size against the number of judgments, with 95% intervals", items, size, series)


def _genres(result: Comparison, target: str) -> PlotPanel:
    rows = [row for row in set_tables.readable(result.groups, result.small_groups, target) if row.by == "genre"]
    counts = {row.group: row.n for row in rows}
    genres = list(counts)
    series = []
    for model in result.models:
        points = [
            Point(100 * (row.coverage or 0), genres.index(row.group), in_percent(row.coverage_interval))
            for row in rows
            if row.model == model
        ]
        series.append(_series(model, points))
    confidence = 100 * result.main_confidence
    promised = ReferenceLine("promised", Point(confidence, -0.5), Point(confidence, len(genres) - 0.5))
    names = Axis(categories=[f"{genre} ({count:,})" for genre, count in counts.items()])
    return PlotPanel("Coverage by genre", Axis("Covered %, with 95% interval"), names, series, [promised])
