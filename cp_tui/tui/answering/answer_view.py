"""How one unit looks, with the answer in the making. A subclass says what stands beside each candidate."""

from collections.abc import Sequence
from typing import Generic

from rich.text import Text

from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.tui.parts import options
from cp_tui.tui.parts.drawing import fit
from cp_tui.tui.parts.editor import AnswerEditor, label_text
from cp_tui.tui.parts.keys import DIGITS
from cp_tui.tui.parts.sentence import SentenceView

_BOTTOM_HEIGHT = 4  # The candidates stay put while a message takes up to two lines.
_ALIGNED_NAME = 24


class AnswerView(Generic[D]):
    most_listed = 10
    earlier_is = "You said"
    takes_letters = False  # A round's own commands use most of them.
    shading: Sequence[float] | None = None  # a weight for each token

    def __init__(self, task: Task, draft: D) -> None:
        self.task, self.draft = task.of_item(draft.query), draft
        self.sentence = SentenceView(draft.query, draft.display)
        self.editor = AnswerEditor(self.task, self.most_listed)
        self.typing = not draft.shows_candidates
        self.keys = self._keys()
        self.start_width = 3 if draft.mode.picks_one else 7
        picked = (number for number, label in enumerate(draft.candidates) if label in draft.ticked)
        self.cursor = next(picked, None) if draft.mode.picks_one else None

    def _keys(self) -> dict[str, str]:
        """The label that each key picks. A candidate with no key of its own takes the next digit that is free."""
        labels, listed = self.task.labels, self.draft.candidates
        own = {key: it for it in labels.ids if (key := labels.key_of(it)) and (self.takes_letters or key.isdigit())}
        free = sorted((digit for digit in DIGITS if digit not in own), key=labels.former_keys.__contains__)
        return own | dict(zip(free, (label for label in listed if label not in own.values()), strict=False))

    def keep_place(self, earlier: "AnswerView[D]") -> None:
        """Take over the cursor from an earlier view of the same unit."""
        if earlier.draft.candidates == self.draft.candidates:
            self.cursor = earlier.cursor

    @property
    def question(self) -> Text:
        return Text(self.task.question)

    def columns(self, room: int) -> tuple[int, list[Text]]:
        """How much of `room` the labels get, and the lines that head whatever stands beside them."""
        return room, [Text()]

    def beside(self, label: str) -> Text:
        return Text()

    def in_place_of_candidates(self, width: int) -> list[Text]:
        return [Text(), *self.editor.completions(width)]

    def remark(self) -> str:
        """What the line under the candidates says, when it has nothing else to show."""
        return ""

    def _start(self, number: int) -> Text:
        """A candidate's cursor and digit. It has a box only where several can be ticked."""
        box = Text(" [x] ", "bold green") if self.draft.candidates[number] in self.draft.ticked else Text(" [ ] ")
        digit = (next((key for key, label in self.keys.items() if label == self.draft.candidates[number]), " "), "bold")
        return Text.assemble(">" if number == self.cursor else " ", digit, " " if self.draft.mode.picks_one else box)

    def _candidates(self, width: int) -> list[Text]:
        draft, start = self.draft, self.start_width
        room, headings = self.columns(width - start)
        question = fit(Text("   ") + self.question, start + room)
        lines = [
            Text.assemble(" " * question.cell_len if number else question, heading, style="bold")
            for number, heading in enumerate(headings)
        ]
        lines[-1].rstrip()  # Padding would wrap in a terminal that draws some scripts wider than Rich counts them.
        if texts := draft.query.options:
            return lines + options.draw(texts, self._start, lambda number: self.beside(draft.candidates[number]), width)
        aligned = min(_ALIGNED_NAME, max((len(self.task.labels.name_of(each)) for each in draft.candidates), default=0))
        first = max(0, (self.cursor or 0) - self.most_listed + 1)
        for number, label in list(enumerate(draft.candidates))[first : first + self.most_listed]:
            name = fit(label_text(self.task, draft.spellings.get(label, label), room - 3, aligned), room - 1)
            name.stylize("bold green" if label in draft.ticked else "")
            lines.append(Text.assemble(self._start(number), name, " ", self.beside(label)))
        return lines

    def _last_line(self, width: int) -> Text:
        draft, name_of = self.draft, self.task.labels.name_of
        if self.typing:
            return self.editor.draw(self.task.labels.prompt, width)
        if draft.mode.picks_one and draft.earlier:
            line = Text(f"{self.earlier_is}: {printable(draft.earlier.text(name_of))}", "bold green")
        elif own := [*draft.unaided, *draft.typed]:
            line = Text(f"Your own: {printable(', '.join(map(name_of, own)))}", "bold green")
        elif self.task.labels.closed and self.cursor is not None and not draft.query.options:
            line = label_text(self.task, draft.candidates[self.cursor])
        elif (more := len(draft.candidates) - self.most_listed) > 0:
            line = Text(f"The arrows reach {more} more.", "dim")
        elif draft.is_second_look:
            line = Text("The labels have changed since this was answered. Please look again.", "bold")
        else:
            line = Text(self.remark(), "dim")
        return fit(Text("   ") + line, width)

    def draw(self, width: int, height: int, footer_height: int) -> list[Text]:
        """`height` includes the footer, which is drawn by the page."""
        draft, last = self.draft, [self._last_line(width)]
        completing = self.typing and self.task.labels.closed and self.editor.text.strip()
        listed = (
            self._candidates(width) if draft.shows_candidates and not completing else self.in_place_of_candidates(width)
        )
        if draft.query.options:  # They are as long as the text, so the two scroll together.
            text, room = self.sentence.whole(width), height - footer_height - 1
            if not self.typing and len(text) + len(listed) > room:
                last, room = [], room + 1
            gap = [Text()] if len(text) + len(listed) + 2 <= room else []
            return [*self.sentence.window.draw([*gap, *text, *gap, *listed], room), *last]
        if draft.shows_candidates or self.task.labels.closed:  # The text stays put while completions come and go.
            listed += [Text()] * (
                min(self.most_listed, len(self.task.labels.ids) or self.most_listed) + 1 - len(listed)
            )
        self.sentence.in_a_field = self.typing
        room = height - len(listed) - max(_BOTTOM_HEIGHT, 1 + footer_height)
        return [*self.sentence.draw(width, max(1, room), self.shading), *listed, *last]
