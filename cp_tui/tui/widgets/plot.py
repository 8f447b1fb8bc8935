"""A panel of curves that fills its room, in the theme's colours."""

from collections.abc import Callable

from rich.style import Style
from rich.text import Text
from textual.content import Content, Span

from cp_tui.render import colours, console_plots
from cp_tui.render.report import PlotPanel
from cp_tui.tui.text import BLANK_LINE, plain
from cp_tui.tui.themes import colour_style, model_style
from cp_tui.tui.widgets.panel import Drawn, Panel

_FEWEST_ROWS = 4


def _themed(line: Text) -> Content:
    spans = []
    for start, end, style in line.spans:
        colour = style.color.triplet if isinstance(style, Style) and style.color else None
        if colour:
            is_a_series = colour.hex.upper() in colours.EVERY
            spans.append(Span(start, end, colour_style(colour.hex) if is_a_series else "dim"))
    return Content(line.plain, spans)


class PlotView(Panel):
    def __init__(self, source: Callable[[], PlotPanel | None], while_empty: str = "") -> None:
        super().__init__(self._draw_the_curves)
        self._source, self._while_empty = source, while_empty
        self._last: tuple[object, Drawn] = (None, Drawn([]))

    def _draw_the_curves(self, width: int, height: int) -> Drawn:
        panel = self._source()
        if not panel or panel.is_empty or height < _FEWEST_ROWS:
            return Drawn([plain(self._while_empty, "dim")], plain(panel.caption) if panel else BLANK_LINE)
        if self._last[0] != (panel, width, height):  # Drawing takes longer than a key should.
            markers = console_plots.markers_for(series.name for series in panel.series)
            lines = [_themed(line) for line in console_plots.joined_curves(panel, markers, width, height)]
            legend = (plain(f"{markers[each.name]} {each.title}", model_style(each.name)) for each in panel.series)
            self._last = ((panel, width, height), Drawn(lines, plain(panel.caption), Content("  ").join(legend)))
        return self._last[1]
