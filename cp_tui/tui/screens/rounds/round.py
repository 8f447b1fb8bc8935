"""The screen of a round, with its keys for looking at the models."""

import math
from collections import deque
from statistics import median

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds import calibrations, enough
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import dotted, duration, model_title, shortened
from cp_tui.tui.bindings import key
from cp_tui.tui.screens.answering import ANSWER_KEYS, LAST_KEYS, AnswerScreen
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.readers import Introduction, Notice
from cp_tui.tui.screens.rounds import instructions, promise, sets
from cp_tui.tui.screens.rounds.promise import ShownLevel
from cp_tui.tui.screens.rounds.view import RoundView
from cp_tui.tui.text import plain
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel

_ABOUT_THE_MODELS = ("sets", "details", "raise_level", "lower_level", "attention", "try_own")
_TIMED_ANSWERS, _FEWEST_TO_TIME = 50, 3


class RoundScreen(AnswerScreen[ItemDraft]):
    BINDINGS = [
        *ANSWER_KEYS,
        key("up", "back_from_the_field", "back", shown_as="up"),
        key("r", "reveal", "", "show the known answer to the item just saved"),
        key("v", "sets", "sets", "list the sets"),
        key("d", "details", "details", "show details: each candidate's level, and how hard the item is"),
        key("+,=", "raise_level", "", "raise the confidence shown"),
        key("-", "lower_level", "", "lower the confidence shown"),
        key("a", "attention", "", "shade the sentence by the model's attention"),
        key("o", "try_own", "", "try a text of your own, which is not recorded"),
        key("v,d,a,o,+,=,-", "say_models_are_hidden"),
        key("?", "labels_from_the_field", "all labels"),
        *LAST_KEYS,
    ]
    sitting: RoundSitting
    view: RoundView

    def __init__(self, sitting: RoundSitting, already_read: str = "") -> None:
        """`already_read` is an introduction that the person has just had."""
        super().__init__(sitting)
        self._already_read = already_read
        self._level, self._is_shading = ShownLevel(sitting.task.confidence), False
        self._introduced = sitting.modes_known()
        self._last_mode: Mode | None = None  # that of the last new item
        self._seconds: deque[float] = deque(maxlen=_TIMED_ANSWERS)
        self._nudged: tuple[object, str] = (None, "")

    def list_view(self) -> RoundView:
        return RoundView(self.sitting)

    def side_panels(self) -> list[Panel]:
        self._sets_panel = Panel(self._draw_the_sets, "sets-in-brief")
        return [self._sets_panel]

    def _draw_the_sets(self, width: int, height: int) -> Drawn:
        if not self.is_asking or not self.view.draft.shows_models:
            return Drawn([plain("They appear with the candidates.", "dim")], plain("The sets"))
        return sets.in_brief(self.view.asked, self.view.draft.card, self._level.value, width, height)

    def explanations(self) -> list[str]:
        draft = self.view.draft
        text = instructions.in_full(self.sitting.task, draft)
        return [instructions.about_keys(draft), text] if draft.card.round.shows_models else [text]

    def job_in_brief(self) -> str:
        return instructions.in_full(self.sitting.task, self.view.draft).partition("\n")[2] if self.is_asking else ""

    def title_of_the_text(self) -> str:
        draft = self.view.draft
        item = draft.card.item
        genre = f"Genre: {item.genre}" if item.genre and draft.query.asked else ""  # A text's may well be its answer.
        return genre or "The text"

    def screen_before(self) -> BaseScreen | None:
        if not self.is_asking:
            from cp_tui.tui.screens.rounds.ending import Ending  # Its imports would slow the start.

            return Ending(self, self.sitting, self.known_answer)
        draft, guidelines = self.view.draft, self.sitting.settings.guidelines
        has_changed = not self.back and self._last_mode not in (None, draft.mode)
        if not self.back:
            self._last_mode = draft.mode
        if draft.mode in self._introduced and not has_changed:
            return None
        self._introduced.add(draft.mode)
        text = instructions.in_full(self.sitting.task, draft)
        if guidelines and not draft.mode.lists_candidates:  # Here a ? would be typed, so the help cannot show them.
            text += f"\n\n# Your lab's guidelines\n{guidelines}"
        if has_changed:
            return Notice(text, "The way to answer has changed")
        advice = self.about_the_help if draft.mode.lists_candidates else ""
        if all(paragraph in self._already_read for paragraph in text.split("\n\n")):
            self.tell(advice)
            return None
        return Introduction(text, advice)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not self.is_asking:
            return action == "leave"
        draft, is_closed = self.view.draft, self.sitting.task.labels.closed
        only_types = self.typing and not draft.mode.lists_candidates
        if action == "back_from_the_field":
            return only_types and not is_closed
        if action == "labels_from_the_field":
            return only_types and is_closed and not self.view.may_type("?")
        if not super().check_action(action, parameters):
            return False
        if action in _ABOUT_THE_MODELS:
            return draft.shows_models and (action != "attention" or bool(draft.query.asked))
        if action == "say_models_are_hidden":
            return draft.shows_candidates and not draft.shows_models
        return action != "reveal" or draft.reveals

    def action_back_from_the_field(self) -> None:
        self.action_back()

    async def action_labels_from_the_field(self) -> None:
        await self.action_help()

    def action_say_models_are_hidden(self) -> None:
        self.tell("This study keeps the models out of sight.")

    def action_raise_level(self) -> None:
        self._level.step(1)

    def action_lower_level(self) -> None:
        self._level.step(-1)

    def action_details(self) -> None:
        self.view.shows_details = not self.view.shows_details
        self.tell(instructions.ABOUT_DETAILS if self.view.shows_details else "")

    async def action_sets(self) -> None:
        self.view.draft.helpers.add("sets")
        await self.host.open_screen(sets.SetsScreen(self.sitting.task, self.view.draft.card, self._level))

    async def action_try_own(self) -> None:
        from cp_tui.tui.screens.rounds.trying import TryScreen  # Its imports would slow the start.

        await self.host.open_screen(TryScreen(self.sitting, self._level))

    def action_attention(self) -> None:
        column = self.view.draft.card.with_attention
        if not column:
            self.tell("No model in this study has attention to show.")
            return
        self._is_shading = not self._is_shading
        self.view.draft.helpers.add("attention")
        hint = f"Shaded by {model_title(column.name)}'s attention: a hint, not an explanation. a turns it off."
        self.tell(hint if self._is_shading else "")

    def action_reveal(self) -> None:
        self.tell(self.known_answer())

    def known_answer(self) -> str:
        item = self.sitting.judged_item(max(1, self.back))
        if not item or item.original is None:
            return "There is no saved item with a known answer to show."
        self.sitting.reveal(item)
        which, labels = "this item" if self.back else "your last item", self.sitting.task.of_item(item.query).labels
        return f"The known {labels.noun} for {which}: {label_text.in_a_row(labels, item.original).plain}"

    def _apply_what_lasts(self) -> None:
        """The level, the shading and the panel of sets last from item to item, and are recorded with each."""
        draft, column = self.view.draft, self.view.draft.card.with_attention
        draft.level = self._level.value
        self.view.shading = column.prediction.attention if column and self._is_shading and draft.shows_models else None
        if self.view.shading:
            draft.helpers.add("attention")
        if draft.shows_models and self.has_class("-wide"):
            draft.helpers.add("sets")

    def save(self, answer: Answer) -> None:
        self._apply_what_lasts()
        draft = self.view.draft
        super().save(answer)
        if draft.earlier is None and not answer.is_skip:  # As in `status`, skips and changes do not show the pace.
            self._seconds.append(draft.seconds)

    def receipt(self, draft: ItemDraft, answer: Answer) -> str:
        receipt = super().receipt(draft, answer)
        if draft.saved and draft.saved.informed:
            return f"{receipt}. You had seen another answer to it, so this one is kept but not counted."
        if draft.saved and draft.saved.surplus:
            return f"{receipt}. That item had gone to a colleague meanwhile, so it is kept but not counted."
        if draft.card.item.original and draft.reveals and not draft.earlier:
            return f"{receipt}.  r shows the known {self.sitting.task.labels.noun}."
        return f"{receipt}."

    def headline(self) -> Headline:
        sitting, room = self.sitting, max(12, (self.app.size.width - 54) // 2)
        place = dotted(shortened(sitting.study.path.name, room), shortened(sitting.annotator, room), sitting.task.name)
        if not self.is_asking:
            return Headline(place)
        state, pace = f"{sitting.judged + 1 - self.back:,} of {sitting.length:,}", ""
        if len(self._seconds) >= _FEWEST_TO_TIME:
            seconds = median(self._seconds)
            minutes = math.ceil(seconds * max(1, sitting.length - sitting.judged) / 60)
            state, pace = dotted(state, f"{duration(max(1, minutes))} left"), f"{seconds:.1f} s each"
        draft = self.view.draft
        sentence = promise.in_words(draft.card, draft.level) if draft.shows_models else ""
        if draft.card.item.role == "practice":
            sentence = "Practice, not counted"
        return Headline(place, state, sitting.judged / max(1, sitting.length), sentence, self._nudge() or pace)

    def _nudge(self) -> str:
        """It is worked out again only after a change, and no more once the judgments have made a calibration."""
        study, task = self.sitting.study, self.sitting.task
        now = (self.sitting.judged, study.changes_by_others)
        if self._nudged[0] != now:
            is_wanted = self.host.tabs_of(self) and not calibrations.rests_on_judgments(study, task)
            have, needed = enough.first_calibration(study, task) if is_wanted else (0, 1)
            self._nudged = (now, "Enough to recalibrate: press tab" if have >= needed else "")
        return self._nudged[1]

    def redraw(self) -> None:
        if self.is_asking:
            self._apply_what_lasts()
            self._sets_panel.display = self.view.draft.card.shows_models and self.view.draft.mode.lists_candidates
        super().redraw()
