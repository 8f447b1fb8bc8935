"""A page: a plain object that takes keys and draws lines.

Pages change state as each key arrives, with no focus or widget messages in between. That is what keeps
keys typed ahead over a slow link in order, each applied to the item that it was meant for.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from rich.text import Text

from cp_tui.tui.parts import keys
from cp_tui.tui.parts.drawing import notice, wrap
from cp_tui.tui.parts.keys import ARROWS, PAGES, Key


class Host(Protocol):
    @property
    def front(self) -> "Page": ...

    def open_page(self, page: "Page") -> None: ...

    def close_page(self, quietly: bool = False) -> None:
        """`quietly`, the page beneath is not told that it is in front, since another is about to open."""

    def leave(self) -> None: ...

    def interrupt(self, pause: float) -> None:
        """Drop the keys that were meant for what was on screen before, until none has come for `pause` seconds."""

    def in_background(self, work: Callable[[], object]) -> None:
        """Run `work` in a thread, and draw again when it ends."""


class Page(ABC):
    host: Host
    message = ""
    failed = False
    records = False  # whether its keys store answers, which stray text must not do
    while_waiting = "Only q works meanwhile."

    @abstractmethod
    def keys(self) -> list[Key]:
        """The keys that this page knows, in the order of its footer."""

    @abstractmethod
    def draw(self, width: int, height: int) -> list[Text]: ...

    def press(self, name: str) -> None:
        if key := keys.find(self.keys(), name):
            key.action(name)
        elif self.typing:
            self.edit(name)

    @property
    def typing(self) -> bool:
        return False

    def edit(self, name: str) -> None:  # noqa: B027
        """While typing, this gets every key that is not in the table."""

    def knows(self, name: str) -> bool:
        return any(name.lower() in key.names for key in self.keys())

    def advances(self, name: str) -> bool:
        key = keys.find(self.keys(), name)
        return bool(key and key.advances)

    def shown(self) -> None:  # noqa: B027
        """Called whenever the page comes to the front."""

    def between_keys(self) -> bool:
        """Called a few times a second while the page is in front. True if it has changed."""
        return False

    def closed(self) -> None:  # noqa: B027
        """Called once, when the page or the app closes."""

    def tell(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed

    def close(self, _name: str) -> None:
        self.host.close_page()

    def quit(self, _name: str) -> None:
        self.host.leave()

    def footer(self, width: int, before_hints: str = "") -> list[Text]:
        message = wrap(notice(self.message, self.failed), width, indent=1)[:4]
        return [*message, Text(f" {before_hints}{keys.hints(self.keys(), width - 2 - len(before_hints))}", "dim")]


class Scrolling(Page):
    top = 0
    page_height = 1

    def scroll_keys(self, hint: str = "") -> Key:
        return Key((*ARROWS, *PAGES), self.scroll, hint)

    def scroll(self, name: str) -> None:
        page = self.page_height
        self.top += {"down": 1, "up": -1, "pagedown": page, " ": page, "pageup": -page}[name]


class Reader(Scrolling):
    """Text that scrolls, under a title."""

    title = ""

    @abstractmethod
    def body(self, width: int) -> list[Text]: ...

    def draw(self, width: int, height: int) -> list[Text]:
        lines = self.body(width)
        self.page_height = room = max(1, height - 1 - len(self.footer(width)))
        self.top = max(0, min(self.top, len(lines) - room))
        visible = lines[self.top : self.top + room]
        more = f"pgup pgdn scroll ({self.top + len(visible)} of {len(lines)})  " if len(lines) > room else ""
        padding = [Text()] * (room - len(visible))
        return [Text(f" {self.title}".ljust(width), "bold reverse"), *visible, *padding, *self.footer(width, more)]
