"""The annotation page: what each key does."""

from collections import deque
from statistics import median

from rich.text import Text

from cp_tui.errors import CpTuiError
from cp_tui.screens.answering.guidance import help_page, introduction, passage_keys
from cp_tui.screens.parts.editor import label_text
from cp_tui.screens.parts.keys import ARROWS, DIGITS, PAGES, Key
from cp_tui.screens.parts.page import Page
from cp_tui.screens.rounds.item_view import ItemView, heading
from cp_tui.screens.rounds.model_keys import ModelKeys
from cp_tui.study.rounds.drafts import Draft
from cp_tui.study.rounds.judgments import BLIND, TRIAL, Judgment
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.connection import Busy

_OUTCOMES = {"s": "skipped", "f": "flagged"}


class RoundPage(Page):
    records = True
    while_waiting = "Only q works meanwhile, and a finished answer is kept if you leave."

    def __init__(self, sitting: RoundSitting) -> None:
        self._sitting = sitting
        self._task = sitting.task
        self._models = ModelKeys(self, sitting, lambda: self._draft)
        self._introduced = sitting.modes_known()
        self._seconds: deque[float] = deque(maxlen=50)
        self._back = 0
        self._current = sitting.next()
        self._show(self._current)

    def keys(self) -> list[Key]:
        draft = self._draft
        # Enter then has two jobs in a row, so a held one must not do both.
        enter_advances = draft.mode == BLIND
        if self.typing and draft.is_typed_only:
            closed = self._task.labels.closed
            return [
                Key(ARROWS, self.edit, "up down choose", works=closed),
                Key(["enter"], self._save_typed, "enter save", advances=True),
                Key(["up"], self._step, "up back", works=not closed),
                Key(["?"], self._help, "? all labels", works=closed),
                Key(PAGES, self._view.scroll),
                Key(["escape"], self._stop_typing, "esc esc skip, help or quit"),
            ]
        if self.typing:
            return [
                Key(ARROWS, self.edit, "up down choose", works=self._task.labels.closed),
                Key(
                    ["enter"],
                    self._add_typed,
                    "enter answer" if draft.awaiting_blind_answer else "enter add",
                    advances=enter_advances,
                ),
                Key(["escape"], self._stop_typing, "esc esc other keys"),
            ]
        rows, first, hidden = draft.shows_rows, draft.mode == "first", draft.card.hidden
        picking = first and not draft.has_answer
        digits = f"1-{len(draft.card.item.candidates) % 10}"
        # fmt: off
        return [
            Key(DIGITS, self._tick_row, f"{digits} pick" if picking else f"{digits} mark",
                ("1-9, 0", "tick a row (so do the arrows with space)"), works=rows, advances=first),
            Key(ARROWS, self._move_cursor, works=rows),
            Key([" "], self._tick_at_cursor, works=rows, advances=first),
            Key(["enter"], self._enter, "" if picking else "enter save",
                ("enter", "save and move on"), works=rows, advances=enter_advances),
            Key(["n"], self._none_fits, "n none", ("n", "none of the rows fits"), works=rows, advances=True),
            Key(["t"], self._start_typing, "t type", ("t", "type an answer; backspace later removes it")),
            Key(["enter"], self._start_typing, works=not rows, advances=enter_advances),
            Key(["backspace"], self._remove_typed, works=rows),
            Key(["s"], self._pass_over, "s skip", ("s", "skip"), advances=True),
            Key(["f"], self._pass_over, "f flag" if hidden or not rows else "",
                ("f", "flag the item as broken or offensive"), advances=True),
            Key(["u", "left", "right"], self._step, "u back",
                ("u", "go back to change an answer; right arrow goes forward"), works=draft.mode != TRIAL),
            Key(["r"], lambda _: self.tell(self._reveal()), "",
                ("r", "show the corpus's answer to the item just saved"), works=draft.reveals),
            *self._models.keys(),
            Key(PAGES, self._view.scroll, "", ("pgup, pgdn", "scroll a long sentence")),
            *passage_keys(self, self._view.sentence),
            Key(["?"], self._help, "? help"),
            Key(["q"], self.quit, "q quit", ("q", "quit; everything saved is safe, and you resume here")),
        ]
        # fmt: on

    def press(self, name: str) -> None:
        if self.failed:
            self.tell("")
        super().press(name)
        if self._at_the_end or self._draft.mode not in self._introduced:
            self.shown()

    @property
    def _draft(self) -> Draft:
        return self._view.draft

    def _show(self, draft: Draft | None) -> None:
        self._at_the_end = draft is None
        if self._current:
            self._current.stop_clock()
        if draft:
            self._view = ItemView(self._task, draft)
            draft.start_clock()

    def shown(self) -> None:
        if self._at_the_end:
            from cp_tui.screens.rounds.ending import Ending  # Its imports would slow the start.

            self.host.open_page(Ending(self._sitting, self.message, self._resume, self._reveal))
        elif self._draft.mode not in self._introduced:
            self._introduced.add(self._draft.mode)
            self.host.open_page(introduction(self._sitting, self._draft))
            self._draft.stop_clock()
        else:
            self._draft.start_clock()

    def _resume(self, back: int) -> bool:
        """From the closing page: whether there is an item to show that far back."""
        self._go_to(back)
        return not self._at_the_end

    def _help(self, _name: str) -> None:
        self.host.open_page(help_page(self._sitting, self._draft, self.keys()))

    def _move_cursor(self, name: str) -> None:
        view, rows = self._view, len(self._draft.card.item.candidates)
        if view.cursor is None:
            view.cursor = 0 if name == "down" else rows - 1
        else:
            view.cursor = (view.cursor + (1 if name == "down" else -1)) % rows

    def _tick_at_cursor(self, _name: str) -> None:
        self._view.cursor = self._view.cursor or 0
        self._tick(self._draft.card.item.candidates[self._view.cursor])

    def _tick_row(self, digit: str) -> None:
        rows = self._draft.card.item.candidates
        if DIGITS.index(digit) < len(rows):
            self._tick(rows[DIGITS.index(digit)])

    def _tick(self, label: str) -> None:
        if self._draft.mode == "first":
            self._draft.ticked = {label}
            self._save("answered")
        else:
            self._draft.ticked ^= {label}

    def _enter(self, _name: str) -> None:
        if not self._draft.changed:
            self._go_to(0)
        elif self._draft.has_answer:
            self._save("answered")
        else:
            self.tell("Nothing is ticked. Tick a row, or press n if none fits, t to type or s to skip.")

    def _none_fits(self, _name: str) -> None:
        self._draft.ticked.clear()
        self._save("none")

    def _pass_over(self, name: str) -> None:
        self._save(_OUTCOMES[name])

    @property
    def typing(self) -> bool:
        return self._view.typing

    def edit(self, name: str) -> None:
        self.tell("")
        self._view.editor.press(name)

    def _start_typing(self, _name: str) -> None:
        self._view.typing = True

    def _stop_typing(self, _name: str) -> None:
        self._view.typing = not self._view.editor.lets_go(self.tell)

    def _add_typed(self, name: str) -> None:
        draft, editor = self._draft, self._view.editor
        labels = editor.answers()
        if labels and draft.awaiting_blind_answer:
            if not editor.is_second_press(name):
                self.tell(f"Your answer is: {', '.join(labels)}. Mend it now, or press Enter again to see the rows.")
                return
            self._sitting.answer_blind(draft, labels)
        else:
            for label in labels:
                if label in draft.card.item.candidates:
                    draft.ticked = {label} if draft.mode == "first" else draft.ticked | {label}
                elif label not in draft.typed:
                    draft.typed.append(label)
        self.tell("")
        editor.clear()
        self._view.typing = draft.awaiting_blind_answer

    def _save_typed(self, _name: str) -> None:
        draft, labels = self._draft, self._view.editor.answers()
        if labels:
            draft.typed_answer[:] = labels
            self._enter("")
        else:
            self.tell("Type an answer. If you have none, press Escape twice and then s.")

    def _remove_typed(self, _name: str) -> None:
        if self._draft.unaided and not self._draft.typed:
            self.tell("Your first answer stays, since it counts as given before you saw the rows. t adds another.")
        del self._draft.typed[-1:]

    def _save(self, outcome: str) -> None:
        draft = self._draft
        if self._models.shading:
            draft.helpers.add("attention")
        try:
            judgment, following = self._sitting.save(draft, outcome, self._models.level.value)
        except Busy:
            draft.stop_clock()  # The wait is no part of the answer's time.
            raise
        except CpTuiError as error:
            raise CpTuiError(f"Not saved. {error.cause}", error.remedy) from error
        if not draft.earlier:
            self._seconds.append(judgment.seconds or 0)
            self._current = following
        self._back = 0
        self._show(self._current)
        self.tell(self._receipt(judgment, draft))

    def _receipt(self, judgment: Judgment, draft: Draft) -> str:
        said = {"none": "Saved: none fits", "skipped": "Skipped", "flagged": "Flagged"}
        receipt = said.get(judgment.outcome, f"Saved: {', '.join(map(draft.card.item.spelled, judgment.accepted))}")
        if judgment.informed:
            return f"{receipt}. You had seen another answer to it, so this one is kept but not counted."
        if judgment.surplus:
            return f"{receipt}. That item had gone to a colleague meanwhile, so it is kept but not counted."
        revealable = draft.card.item.original and draft.reveals and not draft.earlier
        return f"{receipt}.  r shows the corpus's {self._task.labels.noun}." if revealable else f"{receipt}."

    def _reveal(self) -> str:
        original = self._sitting.reveal(max(1, self._back))
        if original is None:
            return "There is no saved item with a known answer to show."
        which = "this item" if self._back else "your last item"
        task = self._task.of_item(self._sitting.judged_item(max(1, self._back)).query)
        return f"The corpus's {task.labels.noun} for {which}: {label_text(task, original).plain}"

    def _step(self, name: str) -> None:
        self._go_to(max(0, self._back - 1) if name == "right" else self._back + 1)

    def _go_to(self, back: int) -> None:
        if not back:
            self._current = self._current or self._sitting.resume()
        draft = self._sitting.revisit(back) if back else self._current
        on_show = None if self._at_the_end else self._draft
        if back and not draft:
            self.tell("There is no earlier answer.")
        elif draft is not on_show:
            self._back = back
            self._show(draft)
            self.tell(_about_earlier(draft.earlier) if draft and draft.earlier else "")

    def draw(self, width: int, height: int) -> list[Text]:
        pace = median(self._seconds) if self._seconds else None
        top = heading(self._sitting, self._draft, self._back, pace, self._models.level.value, width)
        return self._view.draw(top, self.footer(width), self._models.level.value, self._models.shading, width, height)


def _about_earlier(earlier: Judgment) -> str:
    outcome = "none fits" if earlier.outcome == "none" else earlier.outcome
    was = "" if earlier.accepted else f" ({outcome})"
    return f"Your earlier answer{was}. Change it, or press enter to return."
