"""The two lines at the top of a screen: where you are, how far you have come, and what is promised."""

from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from cp_tui.tui.text import plain, spread, wrapped
from cp_tui.tui.widgets.panel import clickable

_WIDEST_BAR, _NARROWEST_BAR = 30, 6
_NAME = Content.styled(" cp-tui ", "bold reverse $primary")


class Headline(NamedTuple):
    place: str = ""
    state: str = ""  # It stands at the right, after the bar.
    done: float | None = None  # as a share
    promise: str = ""  # It opens the second line.
    aside: str = ""  # It ends the second line, if there is room.
    tabs: tuple[str, ...] = ()
    tab: str | None = None  # the one in front


class Heading(Widget):
    ALLOW_SELECT = False
    headline = Headline()

    def update(self, headline: Headline) -> None:
        if headline != self.headline:
            rows_before = self._rows(self.size.width)
            self.headline = headline
            self.refresh(layout=self._rows(self.size.width) != rows_before)

    def _rows(self, width: int) -> int:
        """A promise ends in its conditions, so a long one gets another row unless the terminal is short."""
        is_long = plain(self.headline.promise).cell_length >= width
        return 3 if is_long and not self.screen.has_class("-short") else 2

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._rows(width)

    def _name_tabs_and_place(self, room: int) -> Content:
        """Where the tabs leave too little room, the place gives way, and then the name."""
        headline = self.headline
        if not headline.tabs:
            return Content.assemble(_NAME, " ", plain(headline.place))
        tabs = Content("").join(_tab(name, name == headline.tab) for name in headline.tabs)
        whole = Content.assemble(_NAME, " ", tabs, "  ", plain(headline.place, "dim"))
        return next((each for each in (whole, _NAME + " " + tabs) if each.cell_length <= room), tabs)

    def render(self) -> Content:
        width, headline = self.size.width, self.headline
        state = plain(f" {headline.state} ", "bold")
        left = self._name_tabs_and_place(width - state.cell_length - _NARROWEST_BAR - 3)
        cells = min(_WIDEST_BAR, width - left.cell_length - state.cell_length - 3)
        if headline.done is not None and cells >= _NARROWEST_BAR:
            state = _bar(headline.done, cells) + state
        promise, aside = plain(f" {headline.promise}"), plain(f"{headline.aside} ", "dim")
        second = spread(promise, aside, width) if promise.cell_length + aside.cell_length < width else promise
        first = spread(left, state, width).stylize_before("on $surface")
        if self.size.height > 2:
            return Content("\n").join([first, *wrapped(plain(headline.promise), width, indent=1)])
        return Content("\n").join([first, second.truncate(width, ellipsis=True)])


def _tab(name: str, is_in_front: bool) -> Content:
    text = Content.assemble(" ", (name, "bold underline $accent" if is_in_front else ""), " ")
    return clickable(text, f"run_errand('{name}')")


def _bar(done: float, cells: int) -> Content:
    filled = min(cells, round(done * cells))
    return Content.assemble(("━" * filled, "$primary"), ("─" * (cells - filled), "$frame"))
