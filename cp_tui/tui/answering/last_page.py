"""The page that follows the last answer."""

from cp_tui.tui.answering.answer_page import AnswerPage
from cp_tui.tui.parts.keys import Key
from cp_tui.tui.parts.page import Reader


class LastPage(Reader):
    def __init__(self, page: AnswerPage, more: str) -> None:
        """`more` says what Enter looks for."""
        self._page, self.more = page, more
        self.tell(page.message)

    def keys(self) -> list[Key]:
        return [
            Key(["u", "left"], self.go_back, "u back"),
            Key(["/"], self._find, "/ find", spare=True),
            Key(["enter"], self.look_for_more, f"enter {self.more}"),
            Key(["q"], self.quit, "q quit"),
            self.scroll_keys(),
        ]

    def go_back(self, name: str) -> None:
        if self._page.go_to(1):
            self.close(name)
        else:
            self.tell(self._page.message)

    def _find(self, name: str) -> None:
        self.host.close_page(quietly=True)
        self._page.find(name)

    def look_for_more(self, name: str) -> None:
        if self._page.go_to(0):
            self.close(name)
        else:
            self.tell(self._page.sitting.why_stopped or "There is nothing more for you at present.")
