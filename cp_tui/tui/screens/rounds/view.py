"""A round's item, with each model's set beside its candidates, and the modes that start by typing."""

from collections import defaultdict
from dataclasses import replace

from textual.binding import Binding
from textual.content import Content

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds.cards import Column
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks import Task
from cp_tui.text.display import model_title
from cp_tui.tui.screens.rounds import promise
from cp_tui.tui.text import BLANK_LINE, WIDEST, bar, chance, fit, plain, wrapped
from cp_tui.tui.themes import model_style
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.choice_view import ChoiceView, option_lines

_FIGURES = 15  # the cells for "in set" and "chance"
_WIDEST_COLUMN, _NARROWEST_LABEL = 34, 14
_SUGGESTION_LINES = 3
_NO_SUGGESTIONS = "No suggestions for this one."
_ON_HARD_ITEMS = "On items this hard, the promise held for: "


class RoundView(ChoiceView[ItemDraft]):
    shows_details = False  # Each candidate has the level at which it enters a set, in place of a bar.

    def __init__(self, sitting: RoundSitting) -> None:
        super().__init__(sitting.task)
        self._sitting = sitting
        self._column_width = 0
        self._names_are_in_the_title = False

    def ask(self, task: Task, draft: ItemDraft, keep_place: bool = False) -> None:
        super().ask(task, draft, keep_place)
        if not draft.mode.lists_candidates:
            self.field.reset(", ".join(draft.only_answer))

    # Typing an answer first

    def advances(self, action: str) -> bool:
        if action in ("take_typed", "take_completion") and not self.draft.shows_candidates:
            return True
        return super().advances(action)

    def reworded(self, binding: Binding) -> Binding:
        draft = self.draft
        if binding.action == "take_typed" and not draft.shows_candidates:
            return replace(binding, description="answer" if draft.mode.lists_candidates else "save")
        if binding.action == "stop_typing" and not draft.mode.lists_candidates:
            return replace(binding, description="skip, help or quit")
        return super().reworded(binding)

    def action_take_typed(self) -> None:
        if self.draft.shows_candidates:
            super().action_take_typed()
        elif self.draft.mode.lists_candidates:
            self._take_the_blind_answer()
        else:
            self._save_the_only_answer()

    def _take_the_blind_answer(self) -> None:
        labels = self.typed_labels()
        if not labels:
            return
        if not self.field.is_second_press("enter"):
            given = ", ".join(map(self.asked.labels.name_of, labels))
            self.owner.tell(f"Your answer is: {given}. Mend it now, or press Enter again to see the candidates.")
            return
        self._sitting.answer_blind(self.draft, labels)
        self.field.reset()
        super().action_take_typed()

    def _save_the_only_answer(self) -> None:
        labels = self.typed_labels()
        if labels:
            self.draft.only_answer[:] = labels
            self.action_enter()
        else:
            self.owner.tell("Type an answer. If you have none, press Escape twice and then s.")

    def may_type(self, character: str) -> bool:
        """Whether it could be the next character of an answer, and so must not act as a command."""
        labels = self.asked.labels
        return bool(self.field.value) or any(labels.name_of(label).startswith(character) for label in labels.ids)

    # The models' columns

    @property
    def _models(self) -> list[Column]:
        return self.draft.card.columns if self.draft.card.round.shows_models else []

    @property
    def _excludes(self) -> bool:
        """Whether the sets shrink as the level rises."""
        calibration = self.draft.card.calibration
        guarantee = GUARANTEES.get(calibration.target) if calibration else None
        return bool(guarantee and guarantee.excluding)

    @property
    def question(self) -> Content:
        return plain("Pick the first that fits.") if self.draft.mode.reads_from_the_top else super().question

    def columns(self, room: int) -> tuple[int, list[Content]]:
        """A label with a description takes room from the models' columns. Options have lines of their own."""
        models = self._models
        if not models:
            return room, []
        room = min(room, WIDEST - self.start_width)
        for_labels = 48 if self.asked.labels.closed else 24
        narrowest = _FIGURES + (8 if self.shows_details else 2)
        wanted = min(_WIDEST_COLUMN, max(narrowest, (room - for_labels) // len(models)))
        self._column_width = each = min(wanted, (room - _NARROWEST_LABEL) // len(models))
        for_labels = min(room - each * len(models), 64 if self.asked.labels.closed else 36)
        if self.draft.query.options:
            for_labels = room - each * len(models)
        names = [promise.name_and_size(column, self.draft.level, self.asked) for column in models]
        names_fit = all(name.cell_length <= each - 2 for name in names)
        self._names_are_in_the_title = names_fit and self.question.cell_length + 4 <= self.start_width + for_labels
        if self._names_are_in_the_title:
            rows = []
        elif all(name.cell_length < each for name in names):
            rows = [names]
        else:
            rows = [list(parts) for parts in zip(*(name.split(": ") for name in names), strict=True)]
        if not rows or not self.screen.has_class("-short"):  # There, the row is needed for the tenth candidate.
            rows.append([plain(self._column_heading(), "dim")] * len(models))
        return for_labels, [BLANK_LINE.join(fit(cell, each) for cell in row) for row in rows]

    def _column_heading(self) -> str:
        level = f" {'up to' if self._excludes else 'from':>6}" if self.shows_details else ""
        return f"in set  chance{level}" if self._is_roomy else f"set chance{level}"

    @property
    def _is_roomy(self) -> bool:
        return self._column_width >= _FIGURES + (7 if self.shows_details else 0)

    def title_of_the_list(self, start: int) -> Content:
        """Each model's name stands in the frame above its column, which saves a row for the text."""
        title = self.question
        if not self._models or not self._names_are_in_the_title:
            return title
        for number, column in enumerate(self._models):
            gap = start + number * self._column_width - title.cell_length - 3
            line = Content.styled(f" {'─' * gap} ", "not bold $primary")
            title = Content.assemble(title, line, promise.name_and_size(column, self.draft.level, self.asked))
        return title

    def beside(self, label: str) -> Content:
        return BLANK_LINE.join(fit(self._cell(column, label), self._column_width) for column in self._models)

    def _cell(self, column: Column, label: str) -> Content:
        holds, probability = column.holds(label, self.draft.level), column.probability(label)
        mark = "●" if holds else "·"
        text = f"{mark:^6}  {chance(probability):>6}" if self._is_roomy else f"{mark:^3} {chance(probability):>6}"
        if self.shows_details:
            edge = column.edge_level(label)
            text += f" {levels.percent(edge) if edge else 'never':>6}"
        elif self._column_width > _FIGURES + 3 and probability >= 0.005:
            text += f" {bar(probability, self._column_width - _FIGURES - 2)}"
        return Content.styled(text, model_style(column.name) if holds else "dim")

    def remark(self) -> str:
        if not self.draft.shows_models or not self.draft.card.calibration:
            return ""
        models_by_reason = defaultdict(list)
        for column in self._models:
            why = column.why(self.draft.level)
            if why:
                models_by_reason[why].append(model_title(column.name))
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in models_by_reason.items())
        return reasons or (self._how_hard() if self.shows_details else "")

    def _how_hard(self) -> str:
        shares = [column.held_as_hard(self.draft.level) for column in self._models]
        if set(shares) == {None} or not self.draft.card.is_calibrated:
            return ""
        cells = ["unknown" if share is None else f"{share:.0%}" for share in shares]
        named = [f"{model_title(column.name)} {cell}" for column, cell in zip(self._models, cells, strict=True)]
        line = _ON_HARD_ITEMS + ", ".join(named)
        if plain(line).cell_length <= self.choices.room_in_the_frame:
            return line
        return _ON_HARD_ITEMS + ", ".join(cells)  # They are in the order of the columns.

    # While there are no candidates

    def in_place_of_candidates(self, width: int) -> tuple[Content, list[Content]]:
        draft = self.draft
        if draft.query.options:
            return self._options(width)
        if draft.shows_candidates:
            return super().in_place_of_candidates(width)
        if draft.help:
            return self.question, self._suggestions(width)[: self.most_listed + 1]
        if draft.mode.lists_candidates:
            title, advice = "Your own answer comes first.", "The candidates appear once you have given it."
        else:
            title, advice = "Type the first answer that comes to mind.", "Enter saves it."
        return plain(title), self.completion_lines(width) or [plain(advice, "dim")]

    def _suggestions(self, width: int) -> list[Content]:
        """A trial's arms differ in the suggestions alone: every answer takes the same keys."""
        labels, suggested = self.asked.labels, self.draft.help.labels if self.draft.help else []
        names = ", ".join(map(labels.name_of, suggested))
        heading = wrapped(plain(f"Suggested: {names}" if suggested else _NO_SUGGESTIONS, "bold"), width)
        if self.field.value.strip():
            return [*heading[:_SUGGESTION_LINES], *self.completion_lines(width)]
        described = [fit(label_text.in_a_row(labels, label, width - 2).pad_left(2), width) for label in suggested]
        return [*heading[:_SUGGESTION_LINES], *described]

    def _options(self, width: int) -> tuple[Content, list[Content]]:
        """All of an item's options are in view in every arm, since they are the question."""
        suggested, lines = self.draft.help.labels if self.draft.help else [], []
        for label, text in zip(self.asked.labels.ids, self.draft.query.options, strict=True):
            cursor = ">" if label == self.meant else " "
            start = plain(f"{cursor} {label} {'*' if label in suggested else ' '} ", "bold $accent")
            lines += option_lines(start, text, BLANK_LINE, width)
        if not self.draft.help:
            return plain(self.asked.question), lines
        return plain(f"Suggested: {', '.join(suggested)}" if suggested else _NO_SUGGESTIONS), lines
