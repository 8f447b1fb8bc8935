"""What the views that mark text share: a selection, its keys, and jumping to a word by typing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

from rich.text import Text

from cp_tui.annotation.answers import Answer
from cp_tui.study.answering.reviewing import Dispute
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.tui.answering.answer_view import AnswerView
from cp_tui.tui.answering.marking import Selection
from cp_tui.tui.parts.drawing import fit, wrap
from cp_tui.tui.parts.keys import PAGES, Key

Save = Callable[[Answer], None]
MOVES, STRETCHES = ("left", "right", "up", "down", "home", "end"), tuple("<>,.[]")
_MOST_REMARKS = 5


class MarkingView(AnswerView[D]):
    has_missed = False  # A character of this jump fitted no word, and the person has not corrected that.
    takes_letters = True
    selection: Selection

    def __init__(self, task: Task, draft: D) -> None:
        super().__init__(task, draft)
        self.typing = False
        self.marks_of = ""  # in a review, the person whose marks were last put on the text

    @abstractmethod
    def marking_keys(self, save: Save, enter: Callable[[str], None]) -> list[Key]:
        """They stand in place of the keys that choose among candidates. `enter` saves what is marked."""

    def keep_place(self, earlier: AnswerView[D]) -> None:
        if isinstance(earlier, MarkingView):
            self.selection = earlier.selection

    def ends_a_jump(self, name: str) -> bool:
        """Whether a key ends the typing and then does its usual work. No character does, since any may be text."""
        return name in MOVES

    def selection_keys(self, move: Callable[[str], None], stretch: Callable[[str], None]) -> list[Key]:
        jumping = ("t", "jump to a word by typing its start, then enter; tab finds the next")
        return [
            Key(MOVES, move, "arrows move", ("arrows", "move by a word, or up and down by a line's worth"), spare=True),
            Key(STRETCHES, stretch, "<> extend", ("> <  [ ]", "move the selection's end, or its start")),
            Key(["t"], self._begin_a_jump, "t jump", jumping, spare=isinstance(self.draft, Dispute)),
            Key(PAGES, self.selection.window.scroll),
        ]

    def _begin_a_jump(self, _name: str) -> None:
        self.typing, self.has_missed = True, False
        self.editor.clear()
        self.selection.begin_a_jump()

    def jump(self, name: str) -> bool:
        """Take a key that is typed during a jump. Returns whether any word fits."""
        self.editor.clear()  # An Escape before this key was noise, and is not the first of two.
        typed = self.selection.typed
        wanted = typed[:-1] if name == "backspace" else typed + name if len(name) == 1 else typed
        fits = self.selection.jump(wanted, onwards=name == "tab")
        self.has_missed = not fits or (self.has_missed and len(name) == 1)
        return fits

    def remarks(self, width: int) -> list[Text]:
        """In a review, what each person said and noted."""
        draft, name_of = self.draft, self.task.labels.name_of
        if isinstance(draft, Dispute):
            shown = {self.marks_of: " (shown above)"}
            said = [
                f"{it.annotator}{shown.get(it.annotator, '') * (it.answer == draft.marked)}: {it.answer.text(name_of)}"
                for it in draft.settled.opinions
            ]
            said += [f"{each.annotator} noted: {each.text}" for each in draft.notes]
        elif draft.is_second_look:
            said = ["The labels have changed since this was answered. Please look again."]
        else:
            said = []
        lines = [line for each in said for line in wrap(Text(printable(each), "bold"), width, indent=3)]
        return lines[:_MOST_REMARKS]

    def bottom(self, rows: Sequence[Text], width: int) -> list[Text]:
        field = Text.assemble((" Jump to: ", "bold"), printable(self.selection.typed), (" ", "reverse"))
        return [*rows, *self.remarks(width), fit(field, width) if self.typing else Text()]
