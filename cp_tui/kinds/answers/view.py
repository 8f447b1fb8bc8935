"""A question with its passage, and a short list of spans that are each shown in their place."""

from collections.abc import Callable

from rich.text import Text

from cp_tui.annotation.answers import Extract, read_answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.text.extracts import words_in
from cp_tui.tui.answering.marking import Selection
from cp_tui.tui.answering.marking_view import MarkingView, Save
from cp_tui.tui.parts.drawing import abridged, fit, probability, wrap
from cp_tui.tui.parts.keys import DIGITS, Key, in_brief

_MOST_QUESTION_LINES, _FEWEST_PASSAGE_LINES = 3, 4


def _flat(text: str) -> str:
    return printable("".join(" " if each.isspace() else each for each in text))


class ExtractView(MarkingView[D]):
    def __init__(self, task: Task, draft: D) -> None:
        super().__init__(task, draft)
        self.selection, self._is_selecting = Selection(draft.query.pair, words_in(draft.query.pair)), False
        self._listed = [each for each in map(read_answer, draft.candidates) if isinstance(each, Extract)]
        self.keys = dict(zip(DIGITS, draft.candidates, strict=False))
        if isinstance(draft.marked, Extract) and draft.marked.words:
            self.selection.cover(draft.marked.start, draft.marked.end)
            self._is_selecting = True

    def marking_keys(self, save: Save, enter: Callable[[str], None]) -> list[Key]:
        def take_the_selection(name: str) -> None:
            if not self.draft.marked:
                raise CpTuiError("Pick a span by its digit, or select words and press enter, or press n for none.")
            enter(name)

        # fmt: off
        return [
            Key(list(self.keys), lambda key: save(read_answer(self.keys[key])), f"{in_brief(self.keys)} pick",
                ("digits", "pick a listed span, which saves it and moves on"), advances=True),
            Key(["n"], lambda _: save(Extract()), "n none", ("n", "the passage has no answer"), advances=True),
            *self.selection_keys(self._changing(self.selection.move), self._changing(self.selection.stretch)),
            Key(["tab"], self._changing(self._next_listed), "", ("tab", "select the next listed span in the passage")),
            Key(["enter"], take_the_selection, "enter save", ("enter", "save the selected words"), advances=True),
        ]
        # fmt: on

    def _changing(self, change: Callable[[str], None]) -> Callable[[str], None]:
        def changed(name: str) -> None:
            change(name)
            self._take()

        return changed

    def _take(self) -> None:
        start, end = self.selection.span
        self.draft.marked, self._is_selecting = Extract((start, self.selection.text[start:end])), True

    def jump(self, name: str) -> bool:
        if found := super().jump(name):
            self._take()
        return found

    def _next_listed(self, _name: str) -> None:
        if spans := [(each.start, each.end) for each in self._listed]:
            is_listed = self._is_selecting and self.selection.span in spans
            self.selection.cover(*spans[(spans.index(self.selection.span) + 1) % len(spans) if is_listed else 0])

    def _row(self, digit: str, answer: Extract, width: int) -> Text:
        passage, chance = self.selection.text, getattr(self.draft, "offered", {}).get(self.keys[digit])
        end = Text("" if chance is None else f" {probability(chance):>4}", "green")
        room = width - 5 - end.cell_len
        words = abridged(_flat(answer.words), room - 2)
        around = min(30, (room - len(words) - 2) // 2)
        before, after = (
            _flat(passage[max(0, answer.start - around) : answer.start]),
            _flat(passage[answer.end :][:room]),
        )
        line = Text.assemble((before.rjust(around), "dim"), (f"[{words}]", "bold"), (after, "dim"))
        return Text.assemble((f" {digit} ", "bold"), fit(line, room), end)

    def draw(self, width: int, height: int, footer_height: int) -> list[Text]:
        question = wrap(Text(_flat(self.draft.query.text.strip()), "bold"), width, indent=1)[:_MOST_QUESTION_LINES]
        rows = [
            self._row(digit, answer, min(width, 110)) for digit, answer in zip(self.keys, self._listed, strict=True)
        ]
        spare = height - len(question) - max(2, footer_height) - len(self.bottom([], width))
        rows = [] if self.typing else rows[: max(0, spare - _FEWEST_PASSAGE_LINES)]
        text = self.selection.draw([], width, room := max(1, spare - len(rows)), self._is_selecting)
        return [*question, *text, *[Text()] * min(2, room - len(text)), *self.bottom(rows, width)]
