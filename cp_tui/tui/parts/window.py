"""As many of some lines as there is room for."""

from rich.text import Text


class Window:
    def __init__(self) -> None:
        self._top: int | None = None
        self._page = 1

    def follow(self) -> None:
        """Centre on the wanted line again."""
        self._top = None

    def scroll(self, key: str) -> None:
        self._top = (self._top or 0) + (self._page if key == "pagedown" else -self._page)

    def draw(self, lines: list[Text], room: int, centre: int = 0) -> list[Text]:
        """Until it is scrolled, the line `centre` is in its middle."""
        if len(lines) <= room:
            return lines
        count = max(1, room - 1)
        wanted = centre - count // 2 if self._top is None else self._top
        self._top, self._page = max(0, min(wanted, len(lines) - count)), max(1, count - 2)
        hint = f"   (lines {self._top + 1}-{self._top + count} of {len(lines)}; pgup and pgdn show the rest)"
        return [*lines[self._top : self._top + count], Text(hint, "bold")][: max(1, room)]
