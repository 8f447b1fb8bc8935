"""The plot of a labelling's figures for each label."""

import warnings
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.figure import Figure

from cp_tui.figures import Interval
from cp_tui.render.plot_style import COLOURS, MARKERS, STYLE, as_a_url
from cp_tui.text.display import printable, shortened


def of_labels(series: Mapping[str, Sequence[tuple[str, float | None, Interval | None]]], measure: str) -> str:
    """A line for each label, with a point and any interval from each series, as a data URL."""
    names = [name for name, _, _ in next(iter(series.values()))]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):  # The font lacks some scripts.
        figure = Figure(figsize=(5, 1.4 + len(names) * (0.12 + 0.1 * len(series))), layout="constrained")
        axes = figure.subplots()
        for number, (title, points) in enumerate(series.items()):
            shift, colour = (number - (len(series) - 1) / 2) * 0.25, COLOURS[number]
            shown = [
                (100 * value, line + shift, ends) for line, (_, value, ends) in enumerate(points) if value is not None
            ]
            axes.plot([it[0] for it in shown], [it[1] for it in shown], MARKERS[number], color=colour, label=title)
            for height, (low, high) in ((height, ends) for _, height, ends in shown if ends):
                axes.hlines(height, 100 * low, 100 * high, color=colour, linewidth=1)
        axes.set_yticks(range(len(names)), [shortened(printable(name), 32) for name in names], fontsize=8)
        axes.set(xlabel=measure, ylim=(len(names) - 0.5, -0.5))
        axes.grid(alpha=0.25)
        figure.legend(frameon=False, loc="outside upper center", ncols=3, fontsize=8)
        return as_a_url(figure)
