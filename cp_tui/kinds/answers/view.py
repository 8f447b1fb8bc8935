"""A question with its passage, and a short list of spans that are each shown in their place."""

from collections.abc import Sequence
from dataclasses import replace

from textual.binding import Binding
from textual.content import Content

from cp_tui.annotation.answers import Extract, read_answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.display import abridged, printable
from cp_tui.text.extracts import words_in
from cp_tui.text.tokens import Span
from cp_tui.tui.bindings import DIGITS, in_brief, key
from cp_tui.tui.text import BLANK_LINE, WIDEST, chance, fit, on_one_line, plain, wrapped
from cp_tui.tui.widgets.marking_view import SELECTION_KEYS, MarkingView
from cp_tui.tui.widgets.panel import Drawn, clickable

_MOST_QUESTION_LINES, _MOST_BEFORE = 3, 30


def _flat(text: str) -> str:
    return printable(on_one_line(text))


class ExtractView(MarkingView[D]):
    BINDINGS = [
        key("1", "pick('1')", "pick", "pick a listed span, which saves it and moves on (so does a click)"),
        *(key(digit, f"pick('{digit}')") for digit in DIGITS[1:]),
        key("n", "no_answer", "none", "the passage has no answer"),
        key("enter", "save", "save", "save the selected words", "enter"),
        *SELECTION_KEYS,
        key("tab", "next_listed", "", "select the next listed span in the passage", "tab"),
    ]
    ADVANCING = ("pick", "no_answer", "save")
    DEFAULT_CLASSES = "-long"

    def ask(self, task: Task, draft: D, keep_place: bool = False) -> None:
        super().ask(task, draft, keep_place)
        self._listed = [each for each in map(read_answer, draft.candidates) if isinstance(each, Extract)]
        self.keys = dict(zip(DIGITS, draft.candidates, strict=False))
        if isinstance(draft.marked, Extract) and draft.marked.words:
            self.selection.cover(draft.marked.start, draft.marked.end)

    def text_and_words(self) -> tuple[str, Sequence[Span]]:
        return self.draft.query.pair, words_in(self.draft.query.pair)

    @property
    def _selected_words(self) -> str:
        return self.draft.marked.words if isinstance(self.draft.marked, Extract) else ""

    def reworded(self, binding: Binding) -> Binding:
        if binding.action == "pick('1')":
            return replace(binding, key_display=in_brief(self.keys), show=bool(self.keys))
        return binding

    def selected(self) -> None:
        start, end = self.selection.span
        self.draft.marked = Extract((start, self.selection.text[start:end]))

    def action_select_words(self, one: int, other: int) -> None:
        super().action_select_words(one, other)
        self.selected()

    def action_pick(self, digit: str) -> None:
        if digit in self.keys:
            self.owner.save(read_answer(self.keys[digit]))

    def action_no_answer(self) -> None:
        self.owner.save(Extract())

    def action_save(self) -> None:
        if not self.draft.marked:
            raise CpTuiError("Pick a span by its digit, or select words and press enter, or press n for none.")
        self.save_the_marks()

    def action_next_listed(self) -> None:
        spans = [(each.start, each.end) for each in self._listed]
        if spans:
            is_listed = self._selected_words and self.selection.span in spans
            self.selection.cover(*spans[(spans.index(self.selection.span) + 1) % len(spans) if is_listed else 0])
            self.selected()

    def draw_text(self, width: int, height: int) -> Drawn:
        return self.marked_text([], bool(self._selected_words), width, height)._replace(title=plain("The passage"))

    def draw_choices(self, width: int, height: int) -> Drawn:
        """The lower edge has both ends of the selection, since a long one may not be all in view."""
        question = wrapped(plain(_flat(self.draft.query.text.strip()), "bold $accent"), width)[:_MOST_QUESTION_LINES]
        lines = [*question, *self.remarks(width)]
        listed = zip(self.keys, self._listed, strict=True)
        lines += [self._row(digit, answer, min(width, WIDEST)) for digit, answer in listed]
        selected = abridged(_flat(self._selected_words), width - 16)
        subtitle = plain(f"Selected: {selected}", "bold $success") if selected else BLANK_LINE
        return Drawn(lines, plain("Which words answer the question?"), subtitle)

    def _row(self, digit: str, answer: Extract, width: int) -> Content:
        passage, probability = self.selection.text, getattr(self.draft, "offered", {}).get(self.keys[digit])
        end = BLANK_LINE if probability is None else plain(f" {chance(probability):>4}", "$primary")
        room = width - 3 - end.cell_length
        words = abridged(_flat(answer.words), room - 3)
        while Content(words).cell_length > room - 3:  # Some scripts take two cells for a character.
            words = abridged(_flat(answer.words), len(words) - 2)
        around = min(_MOST_BEFORE, (room - Content(words).cell_length - 3) // 2)
        before = _flat(passage[max(0, answer.start - around) : answer.start])
        while Content(before).cell_length > around:
            before = before[1:]
        if len(before) < answer.start and " " in before:
            before = before[before.index(" ") :]  # It would start in the middle of a word.
        after = _flat(passage[answer.end :][:room])
        line = Content.assemble((before.rjust(around), "dim"), (f"[{words}]", "bold"), (after, "dim"))
        return clickable(Content.assemble((f" {digit} ", "bold $accent"), fit(line, room), end), f"pick('{digit}')")
