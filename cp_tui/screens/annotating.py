"""The annotation page."""

import time
from collections import deque
from statistics import median

from rich.text import Text

from cp_tui import levels
from cp_tui.errors import CpTuiError
from cp_tui.screens.candidates import draw_rows
from cp_tui.screens.drawing import dotted, fit, spread
from cp_tui.screens.editor import AnswerEditor, label_text
from cp_tui.screens.ending import Ending
from cp_tui.screens.guidance import Help, Introduction
from cp_tui.screens.page import Page
from cp_tui.screens.sentence import SentenceView
from cp_tui.screens.sets import Level, SetsPage
from cp_tui.screens.trying import TryPage
from cp_tui.study.judgments import Judgment
from cp_tui.study.sitting import Draft, Sitting
from cp_tui.text.display import model_title, printable

DIGITS = "1234567890"
_OUTCOMES = {"n": "none", "s": "skipped", "f": "flagged"}
_ROWS_HEIGHT = 11


class AnnotatePage(Page):
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._task = sitting.task
        self._level = Level(sitting.task.confidence)
        self._introduced = sitting.judged > 0
        self._shading = False
        self._seconds: deque[float] = deque(maxlen=50)
        self._back = 0
        self._current = sitting.next()
        self._show(self._current)

    def _show(self, draft: Draft | None) -> None:
        self._draft = draft
        self._cursor: int | None = None
        self._editor = AnswerEditor(self._task)
        self._typing = bool(draft and draft.awaiting_blind_answer)
        if draft:
            self._sentence = SentenceView(draft.card.item.query)
            draft.opened_at = time.monotonic()

    def shown(self) -> None:
        if not self._draft:
            self.host.open_page(Ending(self._sitting, self.message, self._after_the_end))
        elif not self._introduced:
            self._introduced = True
            self.host.open_page(Introduction(self._sitting))
            self._draft.opened_at = 0
        elif not self._draft.opened_at:
            self._draft.opened_at = time.monotonic()

    def _after_the_end(self, key: str) -> str | None:
        """Handle a key for the closing page. Returns what to say there, or None once there is an item to show."""
        if key == "r":
            return self._reveal()
        self._go_to(1 if key == "u" else 0)
        return None if self._draft else "There are no more items for you yet."

    @property
    def typing(self) -> bool:
        return self._typing

    def advances(self, key: str) -> bool:
        picks = bool(self._draft and self._draft.mode == "first") and key in (*DIGITS, " ")
        if key == "enter":
            return self._sitting.mode == "blind"
        return not self._typing and (key in _OUTCOMES or picks)

    def press(self, key: str) -> None:
        draft = self._draft
        assert draft
        if self.failed:
            self.tell("")
        if self._typing:
            self._type(draft, key)
        elif key == "q":
            self.host.leave()
        elif key == "?":
            self.host.open_page(Help(self._sitting))
        elif key in ("u", "left", "right"):
            self._go_to(max(0, self._back + (-1 if key == "right" else 1)))
        elif key == "r":
            self.tell(self._reveal())
        elif key in ("pageup", "pagedown"):
            self._sentence.scroll(key)
        elif key in ("s", "f"):
            self._save(draft, _OUTCOMES[key])
        elif key == "t" or draft.awaiting_blind_answer:
            self._typing = key in ("t", "enter")
        elif key in ("v", "a", "o", "+", "=", "-"):
            self._consult_models(draft, key)
        else:
            self._mark(draft, key)
        if not self._draft:
            self.shown()

    def _mark(self, draft: Draft, key: str) -> None:
        rows = draft.card.item.candidates
        if key in ("up", "down"):
            start, step = (0, -1) if key == "up" else (-1, 1)
            self._cursor = ((start if self._cursor is None else self._cursor) + step) % len(rows)
        elif key == " ":
            self._cursor = self._cursor or 0
            self._tick(draft, rows[self._cursor])
        elif key in list(DIGITS[: len(rows)]):
            self._tick(draft, rows[DIGITS.index(key)])
        elif key == "backspace" and draft.typed:
            draft.typed.pop()
        elif key == "n":
            draft.ticked.clear()
            self._save(draft, "none")
        elif key == "enter" and draft.earlier and not draft.changed:
            self._go_to(0)
        elif key == "enter" and draft.has_answer:
            self._save(draft, "answered")
        elif key == "enter":
            self.tell("Nothing is ticked. Tick a row, or press n if none fits, t to type or s to skip.")

    def _tick(self, draft: Draft, label: str) -> None:
        if draft.mode == "first":
            draft.ticked = {label}
            self._save(draft, "answered")
        else:
            draft.ticked ^= {label}

    def _type(self, draft: Draft, key: str) -> None:
        if key == "escape":  # The text stays, since an Escape can be line noise.
            self._typing = False
        elif key != "enter":
            self._editor.press(key)
        else:
            label = self._editor.answer()
            if label and draft.awaiting_blind_answer:
                self._sitting.answer_blind(draft, label)
            elif label in draft.card.item.candidates:
                draft.ticked = {label} if draft.mode == "first" else draft.ticked | {label}
            elif label and label not in draft.typed:
                draft.typed.append(label)
            self._editor.clear()
            self._typing = draft.awaiting_blind_answer

    def _consult_models(self, draft: Draft, key: str) -> None:
        if draft.card.hidden:
            self.tell("This study keeps the models out of sight.")
        elif key == "v":
            draft.helpers.add("sets")
            self.host.open_page(SetsPage(self._task, draft.card, self._level))
        elif key == "o":
            self.host.open_page(TryPage(self._sitting, self._level))
        elif key == "a" and not draft.card.attention:
            self.tell("No model in this study has attention to show.")
        elif key == "a":
            self._shading = not self._shading
            draft.helpers.add("attention")
            name = model_title(draft.card.attention[0]) if draft.card.attention else ""
            self.tell(f"Shaded by {name}'s attention: a hint, not an explanation. a turns it off." * self._shading)
        else:
            self._level.press(key)

    def _save(self, draft: Draft, outcome: str) -> None:
        if self._shading and draft.card.attention and not draft.awaiting_blind_answer:
            draft.helpers.add("attention")
        try:
            judgment, following = self._sitting.save(draft, outcome, self._level.value)
        except CpTuiError as error:
            raise CpTuiError(f"Not saved. {error}") from error
        if not draft.earlier:
            self._seconds.append(judgment.seconds or 0)
            self._current = following
        self._back = 0
        self._show(self._current)
        self.tell(self._receipt(judgment, draft))

    def _receipt(self, judgment: Judgment, draft: Draft) -> str:
        said = {"none": "Saved: none fits", "skipped": "Skipped", "flagged": "Flagged"}
        receipt = said.get(judgment.outcome, f"Saved: {', '.join(judgment.accepted)}")
        if judgment.informed:
            return f"{receipt}. You had seen another answer to it, so this one is kept but not counted."
        if judgment.surplus:
            return f"{receipt}. That item had gone to a colleague meanwhile, so it is kept but not counted."
        revealable = draft.card.item.original and not draft.earlier
        return f"{receipt}.  r shows the corpus's {self._task.noun}." if revealable else f"{receipt}."

    def _reveal(self) -> str:
        original = self._sitting.reveal(max(1, self._back))
        if original is None:
            return "There is no saved item with a known answer to show."
        which = "this item" if self._back else "your last item"
        return f"The corpus's {self._task.noun} for {which}: {label_text(self._task, original).plain}"

    def _go_to(self, back: int) -> None:
        if not back:
            self._current = self._current or self._sitting.next()
        draft = self._sitting.revisit(back) if back else self._current
        if back and not draft:
            self.tell("There is no earlier answer.")
        elif draft is not self._draft:
            self._back = back
            self._show(draft)
            earlier = draft.earlier if draft else None
            was = f" ({earlier.outcome.replace('none', 'none fits')})" if earlier and not earlier.accepted else ""
            self.tell(f"Your earlier answer{was}. Change it, or press enter to return." if earlier else "")

    def draw(self, width: int, height: int) -> list[Text]:
        draft = self._draft
        assert draft
        card, blind = draft.card, draft.awaiting_blind_answer
        if blind or (self._typing and self._task.tagged and self._editor.text.strip()):
            rows = [
                Text("   Your own answer comes first." if blind else "", "bold"),
                *self._editor.completions(width),
            ]
        else:
            rows = draw_rows(self._task, draft, self._level.value, self._cursor, width)
        rows += [Text()] * (_ROWS_HEIGHT - len(rows))
        bottom = [self._answer_line(draft, width), *self.footer(self._keys(draft), width)]
        attention = card.attention[1] if card.attention and self._shading and not blind else None
        sentence = self._sentence.draw(width, max(1, height - 2 - len(rows) - max(4, len(bottom))), attention)
        top = [*self._heading(draft, width), *sentence, *rows, bottom[0]]
        return top + [Text()] * (height - len(top) - len(bottom) + 1) + bottom[1:]

    def _heading(self, draft: Draft, width: int) -> list[Text]:
        sitting, card = self._sitting, draft.card
        place = f"{sitting.judged + 1 - self._back:,} of {sitting.length:,}"
        pace = f"{median(self._seconds):.1f} s each" if self._seconds else ""
        name = fit(Text(printable(sitting.study.path.name)), max(12, width - 62)).plain.rstrip()
        concealed = card.hidden or draft.awaiting_blind_answer
        practice = "Practice, not counted" if card.item.role == "practice" else ""
        claim = card.calibration.claim + (", provisional" if card.calibration.provisional else "")
        return [
            spread(
                dotted("cp-tui", name, self._task.name, place, pace),
                "" if concealed else f"{levels.percent(self._level.value)} sets",
                width,
                "bold reverse",
            ),
            spread(
                dotted(practice, card.item.genre),
                "" if concealed or practice else f"for {claim}",
                width,
                "dim",
            ),
        ]

    def _answer_line(self, draft: Draft, width: int) -> Text:
        if self._typing:
            return self._editor.draw("Describe a tag:" if self._task.tagged else f"Your {self._task.noun}:", width)
        if own := [*filter(None, [draft.unaided]), *draft.typed]:
            return fit(Text(f"   Your own: {printable(', '.join(own))}", "bold green"), width)
        if self._task.tagged and self._cursor is not None:
            return Text("   ") + label_text(self._task, draft.card.item.candidates[self._cursor])
        concealed = draft.card.hidden or draft.awaiting_blind_answer
        reasons = [(model_title(c.name), c.why(self._level.value)) for c in ([] if concealed else draft.card.columns)]
        grouped = {why: [name for name, other in reasons if other == why] for _, why in reasons if why}
        return fit(
            Text("   " + "; ".join(f"{', '.join(names)}: {why}" for why, names in grouped.items()), "dim"),
            width,
        )

    def _keys(self, draft: Draft) -> str:
        if self._typing:
            choose = "up down choose  " if self._task.tagged else ""
            return f"{choose}enter {'answer' if draft.awaiting_blind_answer else 'add'}  esc other keys"
        if draft.awaiting_blind_answer:
            return "t type  s skip  f flag  u back  ? help  q quit"
        marking = "1-0 pick" if draft.mode == "first" and not draft.has_answer else "1-0 mark  enter save"
        return (
            f"{marking}  n none  t type  s skip  u back  {'f flag' if draft.card.hidden else 'v sets'}  ? help  q quit"
        )
