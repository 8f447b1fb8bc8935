"""The page for labelling a corpus: one key for each word."""

import time

from rich.text import Text

from cp_tui.errors import CpTuiError
from cp_tui.screens.corpus import stages as guidance
from cp_tui.screens.corpus.learner_process import LearnerProcess
from cp_tui.screens.corpus.word_view import WordView, heading, interlude
from cp_tui.screens.parts.keys import ARROWS, DIGITS, PAGES, Key
from cp_tui.screens.parts.page import Page
from cp_tui.study.labelling.sitting import LabellingSitting, Question
from cp_tui.study.labelling.verdicts import FINISHED
from cp_tui.study.storage.connection import Busy

_EARLIER = "Your earlier answer. Pick another, or press enter to return."


class LabellingPage(Page):
    records = True
    while_waiting = "Only q works meanwhile, and your answer is kept if you leave."

    def __init__(self, sitting: LabellingSitting) -> None:
        self._sitting = sitting
        self._learning = LearnerProcess(sitting)
        self._introduced = sitting.judged > 0
        self._back = 0
        self._view: WordView | None = None
        first = sitting.next()
        self._explained = first.stage if first else ""
        self._show(first)

    def keys(self) -> list[Key]:
        if self.typing:
            return [
                Key(ARROWS, self.edit, "up down choose"),
                Key(["enter"], self._save_typed, "enter save"),
                Key(["escape"], self._stop_typing, "esc esc other keys"),
            ]
        asking, noun = bool(self._view), self._sitting.task.labels.noun
        # fmt: off
        return [
            Key(DIGITS[:-1], self._pick, "1-9 pick", ("1-9", "pick that row, which saves it and moves on"),
                works=asking, advances=True),
            Key(["t"], self._start_typing, "t type", ("t", f"type a {noun} that is not among the rows"), works=asking),
            Key(["s"], lambda _: self._save(None), "s skip", ("s", "skip; the bound may count it as wrong"),
                works=asking, advances=True),
            Key(["u", "left", "right"], self._step, "u back",
                ("u", "go back to change an answer; right arrow goes forward")),
            Key(["enter"], lambda _: self._go_to(0), "enter return", works=bool(self._back)),
            Key(["enter"], self._learn_again, "enter try again", works=bool(self._learning.fault)),
            Key(PAGES, self._scroll, "", ("pgup, pgdn", "scroll a long sentence"), works=asking),
            Key(["?"], lambda _: self.host.open_page(guidance.help_page(self._sitting, self.keys())), "? help"),
            Key(["q"], self.quit, "q quit", ("q", "quit; everything saved is safe, and you resume here")),
        ]
        # fmt: on

    def press(self, name: str) -> None:
        if self.failed:
            self.tell("")
        super().press(name)

    def shown(self) -> None:
        """Any page that must come before the word."""
        question = self._view.question if self._view else None
        if self._prospect.stage == FINISHED and not question:
            from cp_tui.screens.corpus.last_page import Finished  # Its imports would slow the start.

            self.host.open_page(Finished(self._sitting, self.message, self._resume))
        elif not self._introduced:
            self._introduced = True
            self.host.open_page(guidance.introduction(self._sitting, self._prospect.stage))
        elif question and not question.earlier and self._explained != question.stage == self._prospect.stage:
            self._explained = question.stage
            self.host.open_page(guidance.new_stage(self._sitting, self._prospect))
        self._shown_at = time.monotonic()

    def between_keys(self) -> bool:
        self._learning.start_if_wanted(self.host)
        if self._view:
            return False
        self._go_to(0)
        return True

    def closed(self) -> None:
        self._learning.stop()

    def _learn_again(self, _name: str) -> None:
        self._learning.fault = ""

    def _show(self, question: Question | None) -> None:
        self._view = WordView(self._sitting, question) if question else None
        self._prospect = self._sitting.prospect
        self._shown_at = time.monotonic()

    def _scroll(self, name: str) -> None:
        assert self._view
        self._view.sentence.scroll(name)

    @property
    def typing(self) -> bool:
        return bool(self._view and self._view.typing)

    def edit(self, name: str) -> None:
        assert self._view
        self._view.editor.press(name)

    def _start_typing(self, _name: str) -> None:
        assert self._view
        self._view.typing = True

    def _stop_typing(self, _name: str) -> None:
        assert self._view
        self._view.typing = not self._view.editor.lets_go(self.tell)

    def _save_typed(self, name: str) -> None:
        assert self._view
        if labels := self._view.editor.answers():
            self._save(labels[0])
        else:
            self._stop_typing(name)

    def _pick(self, digit: str) -> None:
        assert self._view
        if label := list(self._view.question.offered)[DIGITS.index(digit) :][:1]:
            self._save(label[0])

    def _save(self, label: str | None) -> None:
        assert self._view
        view = self._view
        view.seconds = view.seconds or round(time.monotonic() - self._shown_at, 3)  # A wait is no part of it.
        try:
            following = self._sitting.save(view.question, label, view.seconds)
        except Busy:
            raise
        except CpTuiError as error:
            raise CpTuiError(f"Not saved. {error.cause}", error.remedy) from error
        self._back = 0
        self._show(following)
        self.tell(f"Saved: {label} for {view.short_word}" if label else f"Skipped {view.short_word}")
        self.shown()

    def _step(self, name: str) -> None:
        if name != "right" or self._back:
            self._go_to(self._back + (-1 if name == "right" else 1))

    def _go_to(self, back: int) -> None:
        question = self._sitting.revisit(back) if back else self._sitting.next()
        if back and not question:
            self.tell("There is no earlier answer.")
            return
        if back or self._back:
            self.tell(_EARLIER if back else "")
        self._back = back
        self._show(question)
        if not back:
            self.shown()

    def _resume(self, back: int) -> bool:
        """From the closing page: whether there is a word to show that far back."""
        self._back = back if (question := self._sitting.revisit(back) if back else self._sitting.next()) else 0
        self._show(question)
        self.tell(_EARLIER if back else "")
        return bool(question)

    def draw(self, width: int, height: int) -> list[Text]:
        top, footer = heading(self._sitting, self._prospect, self._back, width), self.footer(width)
        room = height - len(top) - len(footer)
        if self._view:
            lines = self._view.draw(width, min(room, height - len(top) - 3))
        else:
            lines = interlude(self._prospect, self._sitting.labelling.noun, self._learning.fault, width)
        return [*top, *[*lines, *[Text()] * room][:room], *footer]
