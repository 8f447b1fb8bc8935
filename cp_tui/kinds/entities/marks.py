"""Marking the entities of a sentence: what each way of moving or editing does to the selection and the marks."""

from collections.abc import Iterable
from dataclasses import dataclass

from cp_tui.annotation.answers import Entities, Entity
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.text.tokens import Span
from cp_tui.tui.widgets.selection import Selection


@dataclass
class EntityMarks:
    draft: Draft
    selection: Selection

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self.draft.marked.entities if isinstance(self.draft.marked, Entities) else ()

    def touched(self, span: Span | None = None) -> list[Entity]:
        start, end = span or self.selection.span
        return [each for each in self.entities if each.start < end and start < each.end]

    def _put(self, gone: Iterable[Entity], added: Iterable[tuple[int, int, str]] = ()) -> None:
        new = [Entity(start, end, label, self.selection.text[start:end]) for start, end, label in added]
        self.draft.marked = Entities({*self.entities} - {*gone} | {*new})

    def snap(self) -> None:
        """Landing in an entity selects all of it."""
        touched = self.touched()
        if touched:
            self.selection.cover(*touched[0][:2])

    def go_to_the_next_likely(self, backwards: bool) -> None:
        words, starts = enumerate(self.selection.words), {each.start for each in self.entities}
        likely = [at for at, (start, _) in words if start in starts or self.selection.text[start].isupper()]
        self.selection.next_among(likely, backwards)
        self.snap()

    def stretch(self, key: str) -> None:
        """An entity's edge moves with the selection's."""
        own = [each for each in self.touched() if each[:2] == self.selection.span]
        self.selection.stretch(key)
        if own:
            self._put([*own, *self.touched()], [(*self.selection.span, own[0].label)])

    def mark(self, label: str) -> None:
        self._put(self.touched(), [(*self.selection.span, label)])

    def unmark(self) -> None:
        self._put(self.touched())

    def mark_all_like_it(self) -> None:
        touched = self.touched()
        if not touched:
            raise CpTuiError("Mark the selection first, and then press a.")
        words, text, (_, _, label, wanted) = self.selection.words, self.selection.text, touched[0]
        ends = {end for _, end in words}
        for start, end in ((start, start + len(wanted)) for start, _ in words):
            if end in ends and text[start:end].casefold() == wanted.casefold() and not self.touched((start, end)):
                self._put((), [(start, end, label)])
