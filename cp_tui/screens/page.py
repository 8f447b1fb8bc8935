"""A page: a plain object that takes keys and draws lines.

Pages change state as each key arrives, with no focus or widget messages in between. That is what keeps
keys typed ahead over a slow link in order, each applied to the item that it was meant for.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from rich.text import Text

from cp_tui.screens.drawing import notice, wrap


class Host(Protocol):
    def open_page(self, page: "Page") -> None: ...

    def close_page(self) -> None: ...

    def leave(self) -> None: ...

    def in_background(self, work: Callable[[], object]) -> None:
        """Run `work` in a thread, and draw again when it ends."""


class Page(ABC):
    host: Host
    message = ""
    failed = False

    @abstractmethod
    def press(self, key: str) -> None:
        """`key` is a printable character, or a name such as "enter" or "pagedown"."""

    @abstractmethod
    def draw(self, width: int, height: int) -> list[Text]: ...

    @property
    def typing(self) -> bool:
        return False

    def advances(self, key: str) -> bool:
        """Whether this key can save and move on, and so must not repeat when held."""
        return False

    def shown(self) -> None:  # noqa: B027
        """Called whenever the page comes to the front."""

    def closed(self) -> None:  # noqa: B027
        """Called once, when the page or the app closes."""

    def tell(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed

    def footer(self, keys: str, width: int) -> list[Text]:
        return [*wrap(notice(self.message, self.failed), width, indent=1)[:4], Text(f" {keys}", "dim")]


class Reader(Page):
    """Text that scrolls, under a title."""

    title = ""
    keys = "enter close"
    _top = 0
    _page_height = 1

    @abstractmethod
    def body(self, width: int) -> list[Text]: ...

    def scroll(self, key: str) -> bool:
        steps = {"down": 1, "up": -1, "pagedown": self._page_height, "pageup": -self._page_height}
        self._top += steps.get(key, 0)
        return key in steps

    def press(self, key: str) -> None:
        if key in ("enter", "escape", "q", "?"):
            self.host.close_page()
        else:
            self.scroll("pagedown" if key == " " else key)

    def draw(self, width: int, height: int) -> list[Text]:
        lines = self.body(width)
        self._page_height = room = max(1, height - 1 - len(self.footer("", width)))
        self._top = max(0, min(self._top, len(lines) - room))
        visible = lines[self._top : self._top + room]
        more = f"pgup pgdn scroll ({self._top + len(visible)} of {len(lines)})  " if len(lines) > room else ""
        padding = [Text()] * (room - len(visible))
        return [
            Text(f" {self.title}".ljust(width), "bold reverse"),
            *visible,
            *padding,
            *self.footer(more + self.keys, width),
        ]
