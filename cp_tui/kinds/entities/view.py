"""A sentence whose entities are marked with keys or the mouse."""

import math
from collections.abc import Sequence
from dataclasses import replace

from textual.binding import Binding
from textual.content import Content

from cp_tui.kinds.entities.marks import EntityMarks
from cp_tui.study.answering.reviewing import Dispute
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.tokens import Span
from cp_tui.tui.bindings import DIGITS, in_brief, key
from cp_tui.tui.text import BLANK_LINE, fit, plain
from cp_tui.tui.themes import type_style
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.marking_view import SELECTION_KEYS, MarkingView
from cp_tui.tui.widgets.panel import Drawn, clickable
from cp_tui.tui.widgets.selection import Bracket

_TYPES_IN_A_COLUMN, _MOST_COLUMNS = 6, 4
_TYPE_KEYS = (*DIGITS, *"bdeghijklnorvwyz")  # The other letters are commands.


class EntityView(MarkingView[D]):
    BINDINGS = [
        key("1", "mark('1')", "mark", "mark the selection with that type, or change its type (so does a click)"),
        *(key(each, f"mark('{each}')") for each in _TYPE_KEYS[1:]),
        key("enter", "save", "save", "save the sentence, with no entities if none is marked", "enter"),
        *SELECTION_KEYS,
        key("x,backspace,delete", "unmark", "unmark", "unmark the selection"),
        key("tab", "next_likely(1)", "", "go to the next entity or word with a capital", "tab"),
        key("shift+tab", "next_likely(-1)"),
        key("a", "all_like_it", "all like it", "mark every other use of this entity's words"),
        key("c", "next_type", "", "give the selection the next type, for one without a key"),
        key("p", "next_persons", "theirs", "start from each person's marks in turn"),
    ]
    ADVANCING = ("save",)

    def ask(self, task: Task, draft: D, keep_place: bool = False) -> None:
        super().ask(task, draft, keep_place)
        labels, self._marks, self._turn = task.labels, EntityMarks(draft, self.selection), 0
        self.keys = {labels.key_of(it): it for it in labels.ids if labels.key_of(it) in _TYPE_KEYS}
        free = [digit for digit in DIGITS if digit not in self.keys]
        self.keys |= zip(free, [it for it in labels.ids if it not in self.keys.values()], strict=False)
        if self._marks.entities and not keep_place:
            self.selection.cover(*self._marks.entities[0][:2])

    def text_and_words(self) -> tuple[str, Sequence[Span]]:
        return self.draft.query.text, self.draft.query.spans

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "mark" and parameters[0] not in (*self.keys, "1"):
            return False
        if action == "next_persons" and not isinstance(self.draft, Dispute):
            return False
        return super().check_action(action, parameters)

    def reworded(self, binding: Binding) -> Binding:
        return replace(binding, key_display=in_brief(self.keys)) if binding.action == "mark('1')" else binding

    def selected(self) -> None:
        self._marks.snap()

    def action_next_likely(self, direction: int) -> None:
        self._marks.go_to_the_next_likely(backwards=direction < 0)

    def action_stretch(self, key: str) -> None:
        self._marks.stretch(key)

    def action_mark(self, key: str) -> None:
        if key in self.keys:
            self._marks.mark(self.keys[key])

    def action_give_type(self, number: int) -> None:
        self._marks.mark(self.asked.labels.ids[number])

    def action_unmark(self) -> None:
        self._marks.unmark()

    def action_next_type(self) -> None:
        types, present = self.asked.labels.ids, self._marks.touched()
        self._marks.mark(types[(types.index(present[0].label) + 1) % len(types) if present else 0])

    def action_all_like_it(self) -> None:
        self._marks.mark_all_like_it()

    def action_next_persons(self) -> None:
        assert isinstance(self.draft, Dispute)
        given = [each for each in self.draft.settled.opinions if each.answer.marks_text]
        if given:
            shown, self._turn = given[self._turn % len(given)], self._turn + 1
            self.draft.marked, self.marks_of = shown.answer, shown.annotator
            self.selected()

    def action_save(self) -> None:
        self.save_the_marks()

    def draw_text(self, width: int, height: int) -> Drawn:
        labels = self.asked.labels
        styles = {label: type_style(number) for number, label in enumerate(labels.ids)}
        brackets = [
            Bracket(it.start, it.end, labels.name_of(it.label), styles[it.label]) for it in self._marks.entities
        ]
        return self.marked_text(brackets, True, width, height)

    def draw_choices(self, width: int, height: int) -> Drawn:
        labels, keys = self.asked.labels, {label: key for key, label in self.keys.items()}
        columns = min(_MOST_COLUMNS, math.ceil(len(labels.ids) / _TYPES_IN_A_COLUMN))
        aligned, each = max(len(labels.name_of(it)) for it in labels.ids), width // columns
        cells = []
        for number, label in enumerate(labels.ids):
            name = label_text.in_a_row(labels, label, each - 4, aligned)
            name = name.stylize(f"bold {type_style(number)}", 0, len(labels.name_of(label)))
            cell = Content.assemble((f" {keys.get(label, ' ')} ", "bold $accent"), name)
            cells.append(clickable(fit(cell, each), f"give_type({number})"))
        rows = math.ceil(len(cells) / columns)
        lines = [BLANK_LINE.join(cells[row::rows]) for row in range(rows)]
        return Drawn([*self.remarks(width), *lines], plain("Select some words, and give them a type"))
