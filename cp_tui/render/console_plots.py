"""A report's plots, drawn in characters."""

import math
from collections.abc import Iterable
from itertools import cycle, zip_longest

import plotext
from rich.color import Color
from rich.text import Text

from cp_tui.render import formatting
from cp_tui.render.colours import REFERENCE, colour_of
from cp_tui.render.report import Axis, Plot, PlotPanel
from cp_tui.text.display import printable, shortened, unicode_terminal

_MARKERS, _REFERENCE_MARKER, _INTERVAL_MARKER = "ox*#@%&+", ".", "-"
_ASCII_FRAME = str.maketrans("─│┌┐└┘┬┴├┤┼", "-|+++++++++")
_NARROWEST, _WIDEST = 30, 60  # of a panel of curves
_LINES_OF_CURVES, _LINES_OF_FRAME = 9, 4


def lines(plot: Plot, width: int) -> list[Text]:
    """The legend and the panels. Curves stand two abreast, and a panel with categories has the whole width."""
    markers = markers_for(plot.legend)
    found = [_legend(plot, markers)]
    half = max(_NARROWEST, min(width // 2 - 1, _WIDEST))
    curves = [_curves(panel, markers, half) for panel in plot.drawn_panels if not panel.y.categories]
    for start in range(0, len(curves), 2):
        abreast = zip_longest(*curves[start : start + 2], fillvalue=Text())
        found += [Text(" ").join(parts) for parts in abreast]
    for panel in plot.drawn_panels:
        if panel.y.categories:
            found += _categories(panel, markers, 2 * half)
    for line in found:
        line.rstrip()
    return found


def markers_for(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(_MARKERS)))


def joined_curves(panel: PlotPanel, markers: dict[str, str], width: int, height: int) -> list[Text]:
    """Lines through the points, with no frame or title, for a widget that has its own."""
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)
    plotext.frame(False)
    _add_curves(panel, markers, width, "braille" if unicode_terminal() else ".")
    return _finish()


def _legend(plot: Plot, markers: dict[str, str]) -> Text:
    legend = Text(f"{printable(plot.title)}:", "bold")
    for name, title in plot.legend.items():
        legend.append(f"  {markers[name]} {printable(title)}", colour_of(name))
    for title in dict.fromkeys(line.title for panel in plot.drawn_panels for line in panel.references):
        legend.append(f"  {_REFERENCE_MARKER} {printable(title)}", REFERENCE)
    return legend


def _curves(panel: PlotPanel, markers: dict[str, str], width: int) -> list[Text]:
    """Intervals are left out, since bands of characters would hide the points."""
    _begin(panel.y, width, _LINES_OF_CURVES)
    _add_curves(panel, markers, width)
    return _finish()


def _add_curves(panel: PlotPanel, markers: dict[str, str], width: int, joined_by: str = "") -> None:
    across, up = [], []
    for line in panel.references:
        # plotext's own lines lie up to a row off, which would move points to the wrong side of them.
        xs = _spread(_place(panel.x, line.start.x), _place(panel.x, line.end.x), width)
        ys = _spread(_place(panel.y, line.start.y), _place(panel.y, line.end.y), width)
        marker = "│" if line.start.x == line.end.x else _REFERENCE_MARKER
        plotext.scatter(xs, ys, marker=marker, color=_rgb(REFERENCE))
        across += xs
        up += ys
    for series in panel.series:
        xs = [_place(panel.x, point.x) for point in series.points]
        ys = [_place(panel.y, point.y) for point in series.points]
        colour = _rgb(colour_of(series.name))
        if joined_by:
            plotext.plot(xs, ys, marker=joined_by, color=colour)
        marked = slice(-1, None) if joined_by else slice(None)  # A line needs a marker only at its end.
        plotext.scatter(xs[marked], ys[marked], marker=markers[series.name], color=colour)
        across += xs
        up += ys
    plotext.yticks(*_even_ticks(panel.y, min(up), max(up), 3 if joined_by else 5))
    if panel.x.logarithmic:
        plotext.xticks(*_even_ticks(panel.x, min(across), max(across)))
    else:
        plotext.xticks(*_round_ticks(min(across), max(across)))


def _categories(panel: PlotPanel, markers: dict[str, str], width: int) -> list[Text]:
    """Each category has a line for each series. Heights are negative, so that the first is at the top."""
    lines_each = len(panel.series)
    height = len(panel.y.categories) * lines_each
    _begin(panel.x, width, height)
    dots = [
        (series.name, point, -(point.y * lines_each + number))
        for number, series in enumerate(panel.series)
        for point in series.points
    ]
    # What is drawn later hides what was drawn before it.
    across: list[float] = []
    for name, point, y in dots:
        if point.interval:
            plotext.plot(point.interval, [y, y], marker=_INTERVAL_MARKER, color=_rgb(colour_of(name)))
            across += point.interval
    for line in panel.references:
        xs = [line.start.x, line.end.x]
        plotext.plot(xs, [0, 1 - height], marker=_REFERENCE_MARKER, color=_rgb(REFERENCE))
        across += xs
    for name, point, y in dots:
        plotext.scatter([point.x], [y], marker=markers[name], color=_rgb(colour_of(name)))
        across.append(point.x)
    names = [shortened(printable(name), width // 3) for name in panel.y.categories]
    plotext.yticks([-row * lines_each for row in range(len(names))], names)
    plotext.ylim(min(1 - height, -1), 0)
    high = math.ceil(max(across))
    low = min(math.floor(min(across)), high - 1)
    plotext.xlim(low, high)
    plotext.xticks(*_round_ticks(low, high))
    return _finish()


def _begin(measured: Axis, width: int, height: int) -> None:
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(width, height + _LINES_OF_FRAME)
    scale = " (log scale)" if measured.logarithmic else ""
    plotext.title(printable(measured.label) + scale)


def _finish() -> list[Text]:
    drawn = plotext.build()
    if not unicode_terminal():
        drawn = drawn.translate(_ASCII_FRAME)
    return [Text.from_ansi(line) for line in drawn.splitlines()]


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(Color.parse(colour).get_truecolor())


def _place(axis: Axis, value: float) -> float:
    return math.log10(value) if axis.logarithmic else value


def _spread(first: float, last: float, count: int) -> list[float]:
    return [first + (last - first) * step / (count - 1) for step in range(count)]


def _even_ticks(axis: Axis, low: float, high: float, count: int = 5) -> tuple[list[float], list[str]]:
    places = _spread(low, high, count)
    if axis.logarithmic:
        return places, [formatting.size(10**place) for place in places]
    decimals = 0 if high - low >= 4 else 1 if high - low >= 0.4 else 2
    return places, [f"{place:.{decimals}f}" for place in places]


def _round_ticks(low: float, high: float) -> tuple[list[float], list[str]]:
    """A few round numbers, and the end of the axis."""
    places = []
    if high > low:
        unit = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * times for times in (1, 2, 5, 10, 20) if high - low <= 5 * unit * times)
        places = [step * count for count in range(math.ceil(low / step), math.ceil(high / step))]
    places.append(high)
    return places, [f"{place:.4g}" for place in places]
