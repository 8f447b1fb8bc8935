"""How the annotation page looks: its heading, and one item with the answer in the making."""

from collections import defaultdict
from fractions import Fraction

from rich.text import Text

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.screens.candidates import draw_rows
from cp_tui.screens.claims import claim_for
from cp_tui.screens.drawing import dotted, fit, spread
from cp_tui.screens.editor import AnswerEditor, label_text
from cp_tui.screens.sentence import SentenceView
from cp_tui.study.sitting import Draft, Sitting
from cp_tui.tasks import Task
from cp_tui.text.display import model_title, printable

_ROWS_HEIGHT = 11
_BOTTOM_HEIGHT = 4  # The rows stay put while a message takes up to two lines.


def heading(sitting: Sitting, draft: Draft, back: int, pace: float | None, level: Fraction, width: int) -> list[Text]:
    card = draft.card
    name = fit(Text(printable(sitting.study.path.name)), max(12, width - 62)).plain.rstrip()
    place = f"{sitting.judged + 1 - back:,} of {sitting.length:,}"
    title = dotted("cp-tui", name, sitting.task.name, place, "" if pace is None else f"{pace:.1f} s each")
    practice = "Practice, not counted" if card.item.role == "practice" else ""
    sets = claim = ""
    if draft.shows_models:
        sets = f"{levels.percent(level)} sets"
        if not practice:
            claim = claim_for(card)
    return [spread(title, sets, width, "bold reverse"), spread(dotted(practice, card.item.genre), claim, width, "dim")]


class ItemView:
    def __init__(self, task: Task, draft: Draft) -> None:
        self._task = task
        self.draft = draft
        self.sentence = SentenceView(draft.card.item.query)
        self.editor = AnswerEditor(task)
        self.cursor: int | None = None
        self.typing = draft.awaiting_blind_answer

    def draw(
        self, top: list[Text], footer: list[Text], level: Fraction, shading: bool, width: int, height: int
    ) -> list[Text]:
        blind, attention = self.draft.awaiting_blind_answer, self.draft.card.attention
        if blind or (self.typing and self._task.labels.closed and self.editor.text.strip()):
            rows = [Text("   Your own answer comes first." if blind else "", "bold"), *self.editor.completions(width)]
        else:
            rows = draw_rows(self._task, self.draft, level, self.cursor, width)
        rows += [Text()] * (_ROWS_HEIGHT - len(rows))
        room = height - len(top) - len(rows) - max(_BOTTOM_HEIGHT, 1 + len(footer))
        weights = attention.weights if attention and shading and not blind else None
        lines = [*top, *self.sentence.draw(width, max(1, room), weights), *rows, self._answer_line(level, width)]
        return lines + [Text()] * (height - len(lines) - len(footer)) + footer

    def _answer_line(self, level: Fraction, width: int) -> Text:
        draft = self.draft
        if self.typing:
            return self.editor.draw(self._task.labels.prompt, width)
        if own := [*draft.unaided, *draft.typed]:
            return fit(Text(f"   Your own: {printable(', '.join(own))}", "bold green"), width)
        if self._task.labels.closed and self.cursor is not None:
            return Text("   ") + label_text(self._task, draft.card.item.candidates[self.cursor])
        models_by_reason = defaultdict(list)
        for column in draft.card.columns if draft.shows_models else ():
            if why := column.why(level):
                models_by_reason[why].append(model_title(column.name))
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in models_by_reason.items())
        if draft.shows_models and draft.card.columns and not reasons:
            guarantee = GUARANTEES.get(draft.card.calibration.target)
            which = "highest" if guarantee and guarantee.excluding else "lowest"
            reasons = f"Beside a row: its probability, and the {which} level whose set holds it."
        return fit(Text(f"   {reasons}", "dim"), width)
