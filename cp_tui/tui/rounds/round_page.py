"""The answer page of a round, with its keys for looking at the models and its modes that start by typing."""

from collections import deque
from dataclasses import replace
from statistics import median

from rich.text import Text

from cp_tui import levels
from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import dotted, model_title, shortened
from cp_tui.tui.answering.answer_page import AnswerPage
from cp_tui.tui.answering.guidance import Introduction, Notice, guidelines_of
from cp_tui.tui.parts.drawing import spread
from cp_tui.tui.parts.editor import label_text
from cp_tui.tui.parts.keys import LEVEL_KEYS, PAGES, Key
from cp_tui.tui.parts.page import Page
from cp_tui.tui.rounds.instructions import ABOUT_ATTENTION, ABOUT_KEYS, instruction
from cp_tui.tui.rounds.round_view import RoundView
from cp_tui.tui.rounds.sets import SetsPage, ShownLevel, claim_for


class RoundPage(AnswerPage[ItemDraft]):
    sitting: RoundSitting

    def __init__(self, sitting: RoundSitting) -> None:
        self._level, self._shading = ShownLevel(sitting.task.confidence), False
        self._introduced = sitting.modes_known()
        self._last_mode: Mode | None = None  # that of the last new item
        self._seconds: deque[float] = deque(maxlen=50)
        super().__init__(sitting)

    def view_of(self, draft: ItemDraft) -> RoundView:
        return RoundView(self.task, draft)

    def explanations(self) -> list[str]:
        text = instruction(self.task, draft := self.view.draft)
        about_keys = f"{ABOUT_KEYS} {ABOUT_ATTENTION}" if draft.query.asked else ABOUT_KEYS
        return [about_keys, text] if draft.card.round.shows_models else [text]

    def page_before(self) -> Page | None:
        if not self.is_asking:
            from cp_tui.tui.rounds.ending import Ending  # Its imports would slow the start.

            return Ending(self, self.sitting, self.reveal)
        draft, settings = self.view.draft, self.sitting.settings
        has_changed = not self.back and self._last_mode not in (None, draft.mode)
        if not self.back:
            self._last_mode = draft.mode
        if draft.mode in self._introduced and not has_changed:
            return None
        self._introduced.add(draft.mode)
        text = instruction(self.task, draft)
        if not draft.mode.lists_candidates:  # Here a ? would be typed, so the help cannot show the guidelines.
            text = "\n\n".join([text, *guidelines_of(settings)])
        if has_changed:
            return Notice(text, "The way to answer has changed")
        return Introduction(text, settings if draft.mode.lists_candidates else None)

    def own_keys(self) -> list[Key]:
        draft, about = self.view.draft, ("r", "show the known answer to the item just saved")
        reveal = Key(["r"], lambda _: self.tell(self.reveal()), "", about, works=draft.reveals)
        if not draft.shows_models:
            refusal, keys = "This study keeps the models out of sight.", ["v", "a", "o", *LEVEL_KEYS]
            return [reveal, Key(keys, lambda _: self.tell(refusal), works=draft.shows_candidates)]
        shading = ("a", "shade the sentence by the model's attention") if draft.query.asked else None
        return [
            reveal,
            Key(["v"], self._list_sets, "v sets", ("v", "list the sets")),
            Key(LEVEL_KEYS, self._level.step, "", ("+ and -", "change the confidence shown")),
            Key(["a"], self._toggle_shading, "", shading),
            Key(["o"], self._try_own, "", ("o", "try a text of your own, which is not recorded")),
        ]

    def typing_keys(self) -> list[Key]:
        choose, enter, escape = super().typing_keys()
        draft, closed = self.view.draft, self.task.labels.closed
        if draft.shows_candidates:
            return [choose, replace(enter, advances=draft.mode.starts_unaided), escape]
        if draft.mode.lists_candidates:
            return [choose, Key(["enter"], self._take_blind_answer, "enter answer", advances=True), escape]
        return [
            choose,
            Key(["enter"], self._save_typed, "enter save", advances=True),
            Key(["up"], self.step, "up back", works=not closed),
            Key(["?"], self.help, "? all labels", works=closed and not self._may_type("?")),
            Key(PAGES, self.view.sentence.window.scroll),
            replace(escape, hint="esc esc skip, help or quit"),
        ]

    def _may_type(self, character: str) -> bool:
        """Whether it could be the next character of an answer, and so must not act as a command."""
        labels = self.view.task.labels
        return bool(self.view.editor.text) or any(labels.name_of(it).startswith(character) for it in labels.ids)

    def _take_blind_answer(self, name: str) -> None:
        if not (labels := self.view.editor.answers()):
            return
        if not self.view.editor.is_second_press(name):
            given = ", ".join(map(self.task.labels.name_of, labels))
            self.tell(f"Your answer is: {given}. Mend it now, or press Enter again to see the candidates.")
            return
        self.sitting.answer_blind(self.view.draft, labels)
        self.view.editor.clear()
        self.take_typed(name)

    def _save_typed(self, name: str) -> None:
        if labels := self.view.editor.answers():
            self.view.draft.only_answer[:] = labels
            self.enter(name)
        else:
            self.tell("Type an answer. If you have none, press Escape twice and then s.")

    def _list_sets(self, _name: str) -> None:
        self.view.draft.helpers.add("sets")
        self.host.open_page(SetsPage(self.task, self.view.draft.card, self._level))

    def _try_own(self, _name: str) -> None:
        from cp_tui.tui.rounds.trying import TryPage  # Its imports would slow the start.

        self.host.open_page(TryPage(self.sitting, self._level))

    def _toggle_shading(self, _name: str) -> None:
        if not (column := self.view.draft.card.with_attention):
            self.tell("No model in this study has attention to show.")
            return
        self._shading = not self._shading
        self.view.draft.helpers.add("attention")
        hint = f"Shaded by {model_title(column.name)}'s attention: a hint, not an explanation. a turns it off."
        self.tell(hint if self._shading else "")

    def _apply_level_and_shading(self) -> None:
        """The level and the shading last from item to item, and are recorded with each."""
        draft, column = self.view.draft, self.view.draft.card.with_attention
        draft.level = self._level.value
        self.view.shading = column.prediction.attention if column and self._shading and draft.shows_models else None
        draft.helpers.update(["attention"] if self.view.shading else [])

    def save(self, answer: Answer) -> None:
        self._apply_level_and_shading()
        draft = self.view.draft
        super().save(answer)
        self._seconds += [] if draft.earlier else [draft.seconds]

    def receipt(self, draft: ItemDraft, answer: Answer) -> str:
        receipt = super().receipt(draft, answer)
        if draft.saved and draft.saved.informed:
            return f"{receipt}. You had seen another answer to it, so this one is kept but not counted."
        if draft.saved and draft.saved.surplus:
            return f"{receipt}. That item had gone to a colleague meanwhile, so it is kept but not counted."
        revealable = draft.card.item.original and draft.reveals and not draft.earlier
        return f"{receipt}.  r shows the known {self.task.labels.noun}." if revealable else f"{receipt}."

    def reveal(self) -> str:
        item = self.sitting.judged_item(max(1, self.back))
        if not item or item.original is None:
            return "There is no saved item with a known answer to show."
        self.sitting.reveal(item)
        which, task = "this item" if self.back else "your last item", self.task.of_item(item.query)
        return f"The known {task.labels.noun} for {which}: {label_text(task, item.original).plain}"

    def heading(self, width: int) -> list[Text]:
        sitting, draft = self.sitting, self.view.draft
        item, room = draft.card.item, max(12, (width - 54) // 2)
        study, who = (shortened(name, room) for name in (sitting.study.path.name, sitting.annotator))
        place = f"{sitting.judged + 1 - self.back:,} of {sitting.length:,}"
        pace = f"{median(self._seconds):.1f} s each" if self._seconds else ""
        practice = "Practice, not counted" if item.role == "practice" else ""
        # A whole text's genre may well be its answer.
        genre = f"Genre: {item.genre}" if item.genre and draft.query.asked else ""
        sets = f"{levels.percent(draft.level)} sets" if draft.shows_models else ""
        return [
            spread(dotted("cp-tui", study, who, self.task.name, place, pace), sets, width, "bold reverse"),
            spread(dotted(practice, genre), claim_for(draft.card) if sets and not practice else "", width, "dim"),
        ]

    def draw(self, width: int, height: int) -> list[Text]:
        self._apply_level_and_shading()
        return super().draw(width, height)
