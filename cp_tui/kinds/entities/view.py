"""A sentence whose entities are marked from the keyboard."""

from collections.abc import Callable, Iterable

from rich.text import Text

from cp_tui.annotation.answers import Entities, Entity
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.reviewing import Dispute
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.tui.answering.marking import Selection
from cp_tui.tui.answering.marking_view import MarkingView, Save
from cp_tui.tui.parts.drawing import fit
from cp_tui.tui.parts.editor import label_text
from cp_tui.tui.parts.keys import Key, in_brief

_TYPES_IN_A_COLUMN, _USUAL_HEIGHT = 6, 7
_OWN_KEYS = "axcp"


class EntityView(MarkingView[D]):
    def __init__(self, task: Task, draft: D) -> None:
        super().__init__(task, draft)
        self.selection, self._turn = Selection(draft.query.text, draft.query.spans), 0
        self.keys = {key: it for it in task.labels.ids if (key := task.labels.key_of(it)) and key not in _OWN_KEYS}
        free = [digit for digit in "1234567890" if digit not in self.keys]
        self.keys |= zip(free, [it for it in task.labels.ids if it not in self.keys.values()], strict=False)
        if self._entities:
            self.selection.cover(*self._entities[0][:2])

    @property
    def _entities(self) -> tuple[Entity, ...]:
        return self.draft.marked.entities if isinstance(self.draft.marked, Entities) else ()

    def _touched(self, span: tuple[int, int] | None = None) -> list[Entity]:
        start, end = span or self.selection.span
        return [each for each in self._entities if each.start < end and start < each.end]

    def _put(self, gone: Iterable[Entity], added: Iterable[tuple[int, int, str]] = ()) -> None:
        new = [Entity(start, end, label, self.selection.text[start:end]) for start, end, label in added]
        self.draft.marked = Entities({*self._entities} - {*gone} | {*new})

    def marking_keys(self, save: Save, enter: Callable[[str], None]) -> list[Key]:
        in_review = isinstance(self.draft, Dispute)
        # fmt: off
        return [
            Key(list(self.keys), lambda key: self._mark(self.keys[key]), f"{in_brief(self.keys)} mark",
                ("digits", "mark the selection with that type, or change its type")),
            Key(["enter"], enter, "enter save",
                ("enter", "save the sentence, with no entities if none is marked"), advances=True),
            *self.selection_keys(self._move, self._stretch),
            Key(["x", "backspace", "delete"], lambda _: self._put(self._touched()), "x unmark",
                ("x", "unmark the selection")),
            Key(["tab", "shift+tab"], self._next_likely, "", ("tab", "go to the next entity or word with a capital")),
            Key(["a"], self._mark_all_like_it, "a all like it",
                ("a", "mark every other use of this entity's words"), spare=True),
            Key(["c"], self._next_type, "", ("c", "give the selection the next type, for one without a key")),
            Key(["p"], self._next_persons, "p theirs", ("p", "start from each person's marks in turn"), in_review),
        ]
        # fmt: on

    def jump(self, name: str) -> bool:
        found = super().jump(name)
        self._snap()
        return found

    def _snap(self) -> None:
        """Landing in an entity selects all of it."""
        if touched := self._touched():
            self.selection.cover(*touched[0][:2])

    def _move(self, key: str) -> None:
        self.selection.move(key)
        self._snap()

    def _next_likely(self, key: str) -> None:
        words, starts = enumerate(self.selection.words), {each.start for each in self._entities}
        likely = [at for at, (start, _) in words if start in starts or self.selection.text[start].isupper()]
        self.selection.next_among(likely, backwards=key != "tab")
        self._snap()

    def _stretch(self, key: str) -> None:
        """An entity's edge moves with the selection's."""
        own = [each for each in self._touched() if each[:2] == self.selection.span]
        self.selection.stretch(key)
        if own:
            self._put([*own, *self._touched()], [(*self.selection.span, own[0].label)])

    def _mark(self, label: str) -> None:
        self._put(self._touched(), [(*self.selection.span, label)])

    def _next_type(self, _name: str) -> None:
        types, present = self.task.labels.ids, self._touched()
        self._mark(types[(types.index(present[0].label) + 1) % len(types) if present else 0])

    def _mark_all_like_it(self, _name: str) -> None:
        if not (touched := self._touched()):
            raise CpTuiError("Mark the selection first, and then press a.")
        words, text, (_, _, label, wanted) = self.selection.words, self.selection.text, touched[0]
        ends = {end for _, end in words}
        for span in ((start, start + len(wanted)) for start, _ in words):
            if span[1] in ends and text[slice(*span)].casefold() == wanted.casefold() and not self._touched(span):
                self._put((), [(*span, label)])

    def _next_persons(self, _name: str) -> None:
        assert isinstance(self.draft, Dispute)
        if given := [each for each in self.draft.settled.opinions if each.answer.marks_text]:
            shown, self._turn = given[self._turn % len(given)], self._turn + 1
            self.draft.marked, self.marks_of = shown.answer, shown.annotator
            self._snap()

    def _types(self, width: int) -> list[Text]:
        labels, keys = self.task.labels, {label: key for key, label in self.keys.items()}
        columns = min(4, -(-len(labels.ids) // _TYPES_IN_A_COLUMN))
        aligned, each = max(len(labels.name_of(it)) for it in labels.ids), width // columns
        cells = [
            fit(Text(f" {keys.get(it, ' ')} ", "bold") + label_text(self.task, it, each - 4, aligned), each)
            for it in labels.ids
        ]
        rows = -(-len(cells) // columns)
        return [Text().join(cells[row::rows]) for row in range(min(rows, _TYPES_IN_A_COLUMN))]

    def draw(self, width: int, height: int, footer_height: int) -> list[Text]:
        bottom, name_of = self.bottom([Text(), *self._types(width)], width), self.task.labels.name_of
        room = max(1, height - len(bottom) - max(3, footer_height) - 1)
        text = self.selection.draw([(it.start, it.end, name_of(it.label)) for it in self._entities], width, room)
        return [Text(), *text, *[Text()] * (min(room, _USUAL_HEIGHT) - len(text)), *bottom]
