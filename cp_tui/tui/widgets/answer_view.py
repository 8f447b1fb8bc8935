"""The widget in which one unit is answered: its text above, and what there is to choose from below."""

from typing import TYPE_CHECKING, Generic, cast

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from cp_tui import limits
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.tui.bindings import Keyed
from cp_tui.tui.text import plain
from cp_tui.tui.widgets.field import FieldRow
from cp_tui.tui.widgets.panel import Drawn, Panel

if TYPE_CHECKING:
    from cp_tui.tui.screens.answering import AnswerScreen

LOOK_AGAIN = "The labels have changed since this was answered. Please look again."


class AnswerView(Keyed, Vertical, Generic[D]):
    """One view lasts the whole sitting. Its bindings change its draft, and it saves through its screen."""

    takes_letters = False  # as labels' keys. A round's own commands use most of them.
    uses_the_arrows = False  # Otherwise left and right go back and forward through the answers.
    draft: D
    asked: Task  # with the labels of this unit

    def __init__(self, prompt: str) -> None:
        super().__init__()
        self.passage = Panel(self.draw_text, "passage", has_scroll_keys=True)
        self.choices = Panel(self.draw_choices, "choices", has_scroll_keys=True)
        self._field_row = FieldRow(prompt, limits.ANSWER_CHARACTERS)
        self.field = self._field_row.field
        self.typing = False
        self.keys: dict[str, str] = {}  # the label or the candidate that each key stands for
        self.is_cut_short = False  # Some of the passage has no room.
        self._is_new = False

    def compose(self) -> ComposeResult:
        yield self.passage
        yield self.choices

    @property
    def owner(self) -> "AnswerScreen[D]":
        return cast("AnswerScreen[D]", self.screen)

    def ask(self, task: Task, draft: D, keep_place: bool = False) -> None:
        """Turn to a draft. With `keep_place` it is about the same unit as before, and the cursor stays."""
        self.asked, self.draft, self._is_new = task.of_item(draft.query), draft, not keep_place
        self.typing = False
        self.field.reset()

    def draw_text(self, width: int, height: int) -> Drawn:
        raise NotImplementedError

    def draw_choices(self, width: int, height: int) -> Drawn:
        raise NotImplementedError

    async def type_key(self, key: str) -> None:
        """While typing, this gets every key that has no binding."""
        raise NotImplementedError

    @property
    def text_title(self) -> Content:
        return plain(self.owner.title_of_the_text())

    @property
    def needs_more_room(self) -> bool:
        return self.is_cut_short or self.passage.overflows

    @property
    def height_for_text(self) -> float:
        """What the stylesheet asks for, which the panel has only after the next layout."""
        height = self.passage.styles.height
        return height.value if height else 0

    def redraw(self) -> None:
        if self.typing and not self._field_row.is_attached:
            self.mount(self._field_row)
        self._field_row.display = self.typing
        self.passage.redraw(from_the_top=self._is_new)
        self.choices.redraw(from_the_top=self._is_new)
        self._is_new = False

    def action_scroll(self, key: str) -> None:
        self.passage.scroll_by_key(key)
        self.choices.scroll_by_key(key)

    def action_stop_typing(self) -> None:
        self.typing = not self.field.lets_go(self.owner.tell)
