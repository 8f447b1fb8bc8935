"""A round's item, with each model's set beside its candidates."""

import math
from collections import defaultdict
from fractions import Fraction

from rich.text import Text

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds.cards import Column
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.tasks import Task
from cp_tui.text.display import counted, model_title, printable
from cp_tui.tui.answering.answer_view import AnswerView
from cp_tui.tui.parts import options
from cp_tui.tui.parts.drawing import bar, fit, probability, wrap
from cp_tui.tui.parts.editor import label_text

_WIDEST_COLUMN, _OPTION_COLUMN = 32, 15
_SUGGESTION_LINES = 3
_ROOM_FOR_FIGURES = 26  # What 80 columns leave beside the words about hard items.
_NO_SUGGESTIONS = "No suggestions for this one."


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
        self._columns = draft.card.columns if draft.card.round.shows_models else []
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
            return self._options(width)
        if self.draft.shows_candidates:
            return super().in_place_of_candidates(width)
        return self._suggestions(width)[: self.most_listed + 1]

    def _suggestions(self, width: int) -> list[Text]:
        """A trial's arms differ in the suggestions alone: every answer takes the same keys."""
        draft, editor = self.draft, self.editor
        if not draft.help:
            blind = draft.mode.lists_candidates
            prompt = "Your own answer comes first." if blind else "Type the first answer that comes to mind."
            return [Text(f"   {prompt}", "bold"), *editor.completions(width)]
        suggested = draft.help.labels
        names = printable(", ".join(map(self.task.labels.name_of, suggested)))
        heading = wrap(Text(f"Suggested: {names}" if suggested else _NO_SUGGESTIONS, "bold"), width, indent=3)
        described = [fit(Text("   ") + label_text(self.task, label), width - 1) for label in suggested]
        return [*heading[:_SUGGESTION_LINES], *(editor.completions(width) if editor.text.strip() else described)]

    def _options(self, width: int) -> list[Text]:
        """All of an item's options are in view in every arm, since they are the question."""
        suggested = self.draft.help.labels if self.draft.help else []
        heading = f"Suggested: {', '.join(suggested)}" if suggested else _NO_SUGGESTIONS

        def start(number: int) -> Text:
            label = self.task.labels.ids[number]
            cursor, style = (">", "bold reverse") if label == self.editor.meant else (" ", "bold")
            return Text(f" {cursor} {label} {'*' if label in suggested else ' '} ", style)

        lines = options.draw(self.draft.query.options, start, lambda _: Text(), width)
        return [Text(f"   {heading if self.draft.help else self.task.question}", "bold"), *lines]

    def remark(self) -> str:
        calibration = self.draft.card.calibration
        if not self.draft.shows_models or not calibration:
            return ""
        models_by_reason = defaultdict(list)
        for column in self._columns:
            if why := column.why(self.draft.level):
                models_by_reason[why].append(model_title(column.name))
        guarantee = GUARANTEES.get(calibration.target)
        which = "highest" if guarantee and guarantee.excluding else "lowest"
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in models_by_reason.items())
        return reasons or self._how_hard() or f"Beside each: its probability, and the {which} level whose set holds it."

    def _how_hard(self) -> str:
        shares = [column.held_as_hard(self.draft.level) for column in self._columns]
        if set(shares) == {None} or not self.draft.card.is_calibrated:
            return ""
        cells = ["unknown" if share is None else f"{share:.0%}" for share in shares]
        named = ", ".join(f"{model_title(it.name)} {cell}" for it, cell in zip(self._columns, cells, strict=True))
        figures = named if len(named) <= _ROOM_FOR_FIGURES else ", ".join(cells)  # in the order of the columns
        return f"On items this hard, sets have kept their promise: {figures}."
