"""A round's item, with each model's set beside its candidates."""

import math
from collections import defaultdict
from fractions import Fraction

from rich.text import Text

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.screens.answering.answer_view import AnswerView
from cp_tui.screens.parts import options
from cp_tui.screens.parts.drawing import bar, fit, probability
from cp_tui.screens.rounds import suggestions
from cp_tui.study.rounds.cards import Column
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.tasks import Task
from cp_tui.text.display import counted, model_title

_WIDEST_COLUMN, _OPTION_COLUMN = 32, 15


def set_size(column: Column, level: Fraction, task: Task) -> str:
    size = column.size(level)
    if math.isnan(size):
        return f"{len(column.prediction.scores)}+ {task.labels.noun}s"
    if math.isinf(size):
        return "everything"
    return counted(int(size), task.labels.noun) if size else "empty"


def _membership(column: Column, label: str, level: Fraction, width: int) -> Text:
    share, edge = column.probability(label), column.edge_level(label)
    figures = f"{probability(share):>4} {levels.percent(edge) if edge else '-':>5}"
    cells = max(0, min(width - 17, 16))
    if not column.holds(label, level):
        return fit(Text(f"out {' ' * cells}{figures}", "dim"), width)
    drawn = fit(Text(bar(share, cells), "green"), cells) if cells else ""
    return fit(Text.assemble(("in  ", "bold"), drawn, figures), width)


class RoundView(AnswerView[ItemDraft]):
    def __init__(self, task: Task, draft: ItemDraft) -> None:
        super().__init__(task, draft)
        self._columns = [] if draft.card.hidden else draft.card.columns
        self._column_width = 0
        for character in "" if draft.mode.lists_candidates else ", ".join(draft.only_answer):
            self.editor.press(character)

    @property
    def question(self) -> Text:
        return Text("Pick the first that fits.") if self.draft.mode.reads_from_the_top else super().question

    def columns(self, room: int) -> tuple[int, list[Text]]:
        """A label with a description takes room from the models' columns. Options have lines of their own."""
        count, start = len(self._columns), self.start_width
        parts = [[model_title(each.name), set_size(each, self.draft.level, self.task)] for each in self._columns]
        parts = [[": ".join(each)] for each in parts] if count <= 2 or self.draft.query.options else parts
        if self.draft.query.options:
            each, room = min(_OPTION_COLUMN + 3 * (count < 3), room // max(1, count)), min(room, options.WIDEST - start)
            widest_label = room
        else:
            narrowest, widest_label = (16, 64) if self.task.labels.closed else (22, 36)
            wanted = max(narrowest, (room - 53) // max(1, count), *(len(part) + 2 for own in parts for part in own))
            each = min(wanted, _WIDEST_COLUMN, (room - 23) // max(1, count))
        self._column_width = each
        headings = [Text().join(fit(Text(part), each) for part in line) for line in zip(*parts, strict=True)]
        return min(room - each * count, widest_label), headings or [Text()]

    def beside(self, label: str) -> Text:
        drawn = _OPTION_COLUMN if self.draft.query.options else self._column_width
        cells = (_membership(column, label, self.draft.level, drawn) for column in self._columns)
        return Text().join(fit(cell, self._column_width) for cell in cells)

    def in_place_of_candidates(self, width: int) -> list[Text]:
        if self.draft.query.options:
            return suggestions.draw_options(self.task, self.draft, self.editor, width)
        if self.draft.shows_candidates:
            return super().in_place_of_candidates(width)
        return suggestions.draw(self.task, self.draft, self.editor, width)[: self.most_listed + 1]

    def remark(self) -> str:
        if not self.draft.shows_models or not self._columns:
            return ""
        models_by_reason = defaultdict(list)
        for column in self._columns:
            if why := column.why(self.draft.level):
                models_by_reason[why].append(model_title(column.name))
        guarantee = GUARANTEES.get(self.draft.card.calibration.target)
        which = "highest" if guarantee and guarantee.excluding else "lowest"
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in models_by_reason.items())
        return reasons or f"Beside each: its probability, and the {which} level whose set holds it."
