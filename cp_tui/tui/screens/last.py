"""The screen that follows the last answer."""

from dataclasses import replace

from textual.binding import Binding

from cp_tui.tui.bindings import key
from cp_tui.tui.screens.answering import AnswerScreen
from cp_tui.tui.screens.readers import SCROLL_KEYS, Reader


class LastScreen(Reader):
    BINDINGS = [
        key("u,left", "back", "back", "go back to change an answer"),
        key("/", "find", "find", "search and filter the answers, and open one to change it"),
        key("enter", "look_for_more", "look for more", "look for more", "enter"),
        key("q", "leave", "quit", "quit"),
        *SCROLL_KEYS,
    ]

    def __init__(self, beneath: AnswerScreen, more: str) -> None:
        """`more` says what Enter looks for."""
        super().__init__()
        self.beneath, self.more, self.tab = beneath, more, beneath.tab
        self.tell(beneath.message)

    def reworded(self, binding: Binding) -> Binding:
        return replace(binding, description=self.more, tooltip=self.more) if binding.key == "enter" else binding

    async def action_back(self) -> None:
        if self.beneath.go_to(1):
            await self.action_close()
        else:
            self.tell(self.beneath.message)

    async def action_find(self) -> None:
        await self.host.close_screen(quietly=True)
        await self.beneath.action_find()

    async def action_look_for_more(self) -> None:
        if self.beneath.go_to(0):
            await self.action_close()
        else:
            self.tell(self.beneath.sitting.why_stopped or "There is nothing more for you at present.")
