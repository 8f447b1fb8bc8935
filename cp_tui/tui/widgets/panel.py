"""A titled panel of text, which scrolls if it must."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region, Size
from textual.style import Style
from textual.widget import Widget

from cp_tui.tui.terminal.pointer import ACTION
from cp_tui.tui.text import BLANK_LINE

_MORE = Content.styled("pgup and pgdn show the rest", "bold")


class Drawn(NamedTuple):
    lines: Sequence[Content]
    title: Content = BLANK_LINE
    subtitle: Content = BLANK_LINE
    in_view: int | None = None  # the line that the panel scrolls to, whenever this changes


Draw = Callable[[int, int], Drawn]  # from the width and the height that there is room for


def clickable(line: Content, action: str) -> Content:
    return line.stylize_before(Style.from_meta({ACTION: action}))


def _are_the_same(one: Content, other: Content) -> bool:
    return one.plain == other.plain and one.spans == other.spans


class Lines(Widget):
    """A panel's content. What it says depends on the room, so it is drawn again whenever that changes."""

    def __init__(self, panel: "Panel") -> None:
        super().__init__()
        self._panel = panel

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._panel.drawn_for(Size(width, container.height)).lines)

    def render(self) -> Content:
        return Content("\n").join(self._panel.drawn.lines)

    def on_resize(self) -> None:
        self._panel.redraw()  # Only now is it known whether the lower edge must say that there is more.
        self._panel.scroll_to_what_matters()


class Panel(VerticalScroll, can_focus=False, inherit_bindings=False):
    _only_repaint: list[Region] | None = None

    def __init__(self, draw: Draw, id: str | None = None, has_scroll_keys: bool = False) -> None:
        super().__init__(id=id)
        self._draw, self._has_scroll_keys = draw, has_scroll_keys
        self._lines = Lines(self)
        self._room = Size(0, 0)
        self._titles = (BLANK_LINE, BLANK_LINE)
        self.drawn = Drawn([])

    def compose(self) -> ComposeResult:
        yield self._lines

    @property
    def _grows(self) -> bool:
        return bool(self.styles.height and self.styles.height.is_auto)

    @property
    def overflows(self) -> bool:
        return self.max_scroll_y > 0 if self._grows else len(self.drawn.lines) > self._room.height > 0

    @property
    def room_in_the_frame(self) -> int:
        """The cells that a title or a subtitle may have."""
        return self._room.width - 2

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Textual would measure the lines without the scrollbar's gutter, and so find room for too few."""
        return super().get_content_height(container, viewport, width - self.styles.scrollbar_size_vertical)

    def drawn_for(self, room: Size) -> Drawn:
        """This is called during a layout, which itself repaints whatever has changed its size."""
        if room != self._room:
            self._room = room
            self._draw_now(repaint=[])
        return self.drawn

    def _draw_now(self, repaint: list[Region]) -> None:
        self.drawn = self._draw(*self._room)
        title, subtitle = self.drawn.title, self.drawn.subtitle
        if self._has_scroll_keys and self.overflows and not subtitle:
            subtitle = _MORE
        if not all(map(_are_the_same, self._titles, (title, subtitle))):
            self._titles, self._only_repaint = (title, subtitle), repaint
            self.border_title, self.border_subtitle = title or None, subtitle or None
            self._only_repaint = None

    def refresh(self, *regions: Region, **options: bool) -> Self:
        """A new title would repaint the whole frame, which nearly doubles what a slow link must carry."""
        if self._only_repaint is None:
            return super().refresh(*regions, **options)
        return super().refresh(*self._only_repaint) if self._only_repaint else self

    @property
    def _edges(self) -> list[Region]:
        """The top and the bottom row, from the content's corner."""
        (width, height), offset = self.outer_size, self.content_offset
        return [Region(-offset.x, y - offset.y, width, 1) for y in (0, height - 1)]

    def redraw(self, from_the_top: bool = False) -> None:
        """It asks for a new layout only if it must, since that takes longer than all the rest of a key's work."""
        if not self._room.width:
            return
        before = self.drawn
        self._draw_now(repaint=self._edges)
        old, new = before.lines, self.drawn.lines
        if len(old) != len(new) or not all(map(_are_the_same, old, new)):
            changes_height = len(old) != len(new) and (self._grows or max(len(old), len(new)) > self._room.height)
            self._lines.refresh(layout=changes_height)
        if from_the_top and self.scroll_y:
            self.scroll_to(y=0, animate=False, immediate=True)
        if from_the_top or before.in_view != self.drawn.in_view:
            self.scroll_to_what_matters()

    def scroll_to_what_matters(self) -> None:
        line, height = self.drawn.in_view, self.scrollable_content_region.height
        if line is not None and not self.scroll_y <= line < self.scroll_y + height:
            self.scroll_to(y=line - height // 2, animate=False, immediate=True)

    def scroll_by_key(self, key: str) -> None:
        page = max(1, self.scrollable_content_region.height - 1)
        lines = {"up": -1, "down": 1, "pageup": -page, "pagedown": page}[key]
        self.scroll_to(y=self.scroll_y + lines, animate=False, immediate=True)
