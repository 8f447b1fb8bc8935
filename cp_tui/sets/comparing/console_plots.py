"""A comparison's curves, drawn in characters."""

import math
from collections.abc import Sequence
from itertools import cycle

import plotext
from rich.console import Console
from rich.text import Text

from cp_tui.render import formatting
from cp_tui.render.console import print_line
from cp_tui.sets.comparing.results import Comparison, Curve
from cp_tui.text.display import model_title, unicode_terminal

_MARKERS = "ox*#@%&+"
_ASCII_FRAME = str.maketrans("─│┌┐└┘┬┴├┤┼", "-|+++++++++")


def print_plots(result: Comparison) -> None:
    width = max(30, min(Console().width // 2 - 1, 60))
    for target in result.claims:
        curves = [curve for curve in result.curves if curve.target == target]
        legend = "  ".join(f"{mark} {model_title(curve.model)}" for mark, curve in zip(cycle(_MARKERS), curves))
        print_line()
        print_line(f"{target}, by confidence in %:  {legend}  . promised", "bold")
        left = _plot(curves, width, of_sizes=False)
        right = _plot(curves, width, of_sizes=True) or [""] * len(left)
        for first, second in zip(left, right, strict=True):
            Console().print(Text(f"{first} {second}".rstrip()), soft_wrap=True)


def _points(curve: Curve, of_sizes: bool) -> list[tuple[float, float]]:
    if of_sizes:
        return [(point.confidence * 100, math.log10(point.mean_size)) for point in curve.points if point.mean_size]
    return [(point.confidence * 100, point.coverage * 100) for point in curve.points if point.coverage]


def _plot(curves: Sequence[Curve], width: int, of_sizes: bool) -> list[str]:
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, 13)
    heights: list[float] = []
    levels = [point.confidence * 100 for point in curves[0].points]
    if not of_sizes:
        plotext.plot(levels, levels, marker=".")
        heights += levels
    for marker, curve in zip(cycle(_MARKERS), curves):
        points = _points(curve, of_sizes)
        plotext.scatter([x for x, _ in points], [y for _, y in points], marker=marker)
        heights += [y for _, y in points]
    if not heights:
        return []
    ticks = [min(heights) + (max(heights) - min(heights)) * step / 4 for step in range(5)]
    plotext.yticks(ticks, [formatting.size(10**tick) if of_sizes else f"{tick:.0f}" for tick in ticks])
    step = 10 if levels[0] < 80 else 5
    marks = [level for level in levels if level % step == 0 or level == levels[-1]]
    plotext.xticks(marks, [f"{level:.4g}" for level in marks])
    plotext.title("Mean set size (log scale)" if of_sizes else "Covered %")
    drawn = plotext.uncolorize(plotext.build())
    return (drawn if unicode_terminal() else drawn.translate(_ASCII_FRAME)).splitlines()
