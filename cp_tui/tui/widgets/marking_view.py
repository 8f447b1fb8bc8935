"""What the views that mark text share: a selection, its keys, and jumping to a word by typing."""

from collections.abc import Sequence

from textual.content import Content

from cp_tui.study.answering.reviewing import Dispute
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.text.tokens import Span
from cp_tui.tui.bindings import key
from cp_tui.tui.text import BLANK_LINE, hanging, plain, wrapped
from cp_tui.tui.widgets import passage
from cp_tui.tui.widgets.answer_view import LOOK_AGAIN, AnswerView
from cp_tui.tui.widgets.panel import Drawn
from cp_tui.tui.widgets.selection import SELECTED, Bracket, Selection

_MOST_REMARKS = 5
_WHILE_JUMPING = ("end_jump", "next_match", "stop_typing")
SELECTION_KEYS = [
    key("left", "move('left')", "move", "move by a word, or up and down by a line's worth", "arrows"),
    *(key(name, f"move('{name}')") for name in ("right", "up", "down", "home", "end")),
    key(">,full_stop", "stretch('>')", "extend", "move the selection's end; a drag selects too", "< >"),
    key("<,comma", "stretch('<')"),
    key("[", "stretch('[')", "", "move the selection's start", "[ ]"),
    key("]", "stretch(']')"),
    key("t", "begin_jump", "jump", "jump to a word by typing its start, then enter; tab finds the next"),
    key("enter", "end_jump", "stop here", shown_as="enter"),
    key("tab", "next_match", "next match", shown_as="tab"),
    key("escape", "stop_typing"),
    key("pageup", "scroll('pageup')"),
    key("pagedown", "scroll('pagedown')"),
]


class MarkingView(AnswerView[D]):
    """A subclass has SELECTION_KEYS among its bindings."""

    takes_letters = uses_the_arrows = True
    selection: Selection

    def __init__(self, task: Task) -> None:
        super().__init__("Jump to:")
        self._has_missed = False  # A character of this jump fitted no word, and the person has not corrected that.
        self.marks_of = ""  # in a review, the person whose marks were last put on the text

    def ask(self, task: Task, draft: D, keep_place: bool = False) -> None:
        super().ask(task, draft, keep_place)
        self.marks_of = ""
        if not keep_place:
            self.selection = Selection(*self.text_and_words())

    def text_and_words(self) -> tuple[str, Sequence[Span]]:
        raise NotImplementedError

    def selected(self) -> None:
        """Called when the selection has gone to another place."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("move", "select_words", "scroll"):  # No character ends a jump, since any may be text.
            return True
        return self.typing == (action in _WHILE_JUMPING)

    def advances(self, action: str) -> bool:
        return action == "end_jump" or super().advances(action)

    def _take_over_from_a_jump(self) -> None:
        if self.typing:
            self.typing = False
            self.owner.tell("")

    def action_move(self, key: str) -> None:
        self._take_over_from_a_jump()
        self.selection.move(key)
        self.selected()

    def action_stretch(self, key: str) -> None:
        self.selection.stretch(key)
        self.selected()

    def action_select_words(self, one: int, other: int) -> None:
        self._take_over_from_a_jump()
        self.selection.select(min(one, other), max(one, other))
        self.selection.end_moved_last = other > one
        if one == other:
            self.selected()

    def action_begin_jump(self) -> None:
        self.typing, self._has_missed = True, False
        self.field.reset()
        self.selection.begin_a_jump()

    def action_next_match(self) -> None:
        self._jump(self.selection.typed, onwards=True)

    async def type_key(self, key: str) -> None:
        typed = self.selection.typed
        if key == "backspace":
            self._jump(typed[:-1])
        elif len(key) == 1:
            had_missed = self._has_missed
            self._jump(typed + key)
            if self._has_missed:
                advice = "Press enter to end the jump and use the other keys."
                self.owner.tell(f"No word goes on with '{printable(key)}'. {advice}")
            self._has_missed |= had_missed

    def _jump(self, typed: str, onwards: bool = False) -> None:
        self.owner.tell("")
        self._has_missed = not self.selection.jump(typed, onwards)
        self.field.reset(self.selection.typed)
        if not self._has_missed:
            self.selected()

    def action_end_jump(self) -> None:
        self._take_over_from_a_jump()
        if self._has_missed:  # Keys typed ahead would mark other words.
            self.owner.stop_keys_typed_ahead("No word fits all that you typed. Keys are ignored until you pause.")

    def save_the_marks(self) -> None:
        if self.draft.is_unchanged:
            self.owner.go_to(0)
        elif self.draft.marked:
            self.owner.save(self.draft.marked)

    def marked_text(self, brackets: Sequence[Bracket], shown: bool, width: int, height: int) -> Drawn:
        lines = passage.for_any_terminal(self.selection.marked_up(brackets, shown), width)
        if len(lines) + 2 <= height:
            lines = [BLANK_LINE, *lines]
        in_view = passage.line_with(lines, SELECTED, last=self.selection.end_moved_last)
        return Drawn(lines, self.text_title, in_view=in_view)

    def remarks(self, width: int) -> list[Content]:
        """In a review, what each person said and noted."""
        draft, lines = self.draft, []
        if not isinstance(draft, Dispute):
            return wrapped(plain(LOOK_AGAIN, "bold"), width) if draft.is_second_look else []
        for opinion in draft.settled.opinions:
            is_shown = opinion.annotator == self.marks_of and opinion.answer == draft.marked
            who = plain(f"{opinion.annotator}{' (shown above)' if is_shown else ''}: ", "bold $primary")
            lines += hanging(who, plain(opinion.answer.text(self.asked.labels.name_of)), width)
        for note in draft.notes:
            lines += hanging(plain(f"{note.annotator} noted: ", "bold $primary"), plain(note.text), width)
        return lines[:_MOST_REMARKS]
