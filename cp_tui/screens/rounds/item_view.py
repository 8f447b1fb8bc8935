"""How the annotation page looks: its heading, and one item with the answer in the making."""

from collections import defaultdict
from fractions import Fraction

from rich.text import Text

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.screens.parts import options
from cp_tui.screens.parts.drawing import dotted, fit, spread
from cp_tui.screens.parts.editor import AnswerEditor, label_text
from cp_tui.screens.parts.sentence import SentenceView
from cp_tui.screens.rounds import suggestions
from cp_tui.screens.rounds.candidates import draw_options, draw_rows
from cp_tui.screens.rounds.claims import claim_for
from cp_tui.study.rounds.drafts import Draft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks import Task
from cp_tui.text.display import model_title, printable, shortened

_ROWS_HEIGHT = 11
_BOTTOM_HEIGHT = 4  # The rows stay put while a message takes up to two lines.


def heading(
    sitting: RoundSitting, draft: Draft, back: int, pace: float | None, level: Fraction, width: int
) -> list[Text]:
    card = draft.card
    study, who = (shortened(name, max(12, (width - 54) // 2)) for name in (sitting.study.path.name, sitting.annotator))
    place = f"{sitting.judged + 1 - back:,} of {sitting.length:,}"
    title = dotted("cp-tui", study, who, sitting.task.name, place, "" if pace is None else f"{pace:.1f} s each")
    practice = "Practice, not counted" if card.item.role == "practice" else ""
    sets = claim = ""
    if draft.shows_models:
        sets = f"{levels.percent(level)} sets"
        if not practice:
            claim = claim_for(card)
    genre = sitting.task.genre_on_screen(card.item.genre)
    return [spread(title, sets, width, "bold reverse"), spread(dotted(practice, genre), claim, width, "dim")]


class ItemView:
    def __init__(self, task: Task, draft: Draft) -> None:
        self._task = task = task.of_item(draft.card.item.query)
        self._window = options.Window()
        self.draft = draft
        self.sentence = SentenceView(draft.card.item.query)
        self.editor = AnswerEditor(task)
        self.cursor: int | None = None
        self.typing = not draft.shows_rows
        for character in ", ".join(draft.typed_answer) if draft.is_typed_only else "":
            self.editor.press(character)

    def draw(
        self, top: list[Text], footer: list[Text], level: Fraction, shading: bool, width: int, height: int
    ) -> list[Text]:
        if self.draft.card.item.query.options:
            return self._draw_with_options(top, footer, level, width, height)
        attention = self.draft.card.attention
        if not self.draft.shows_rows:
            rows = suggestions.draw(self._task, self.draft, self.editor, width, _ROWS_HEIGHT)
        elif self.typing and self._task.labels.closed and self.editor.text.strip():
            rows = [Text(), *self.editor.completions(width)]
        else:
            rows = draw_rows(self._task, self.draft, level, self.cursor, width)
        if self.draft.shows_rows or self._task.labels.closed:
            rows += [Text()] * (_ROWS_HEIGHT - len(rows))
        self.sentence.in_a_field = self.typing
        room = height - len(top) - len(rows) - max(_BOTTOM_HEIGHT, 1 + len(footer))
        weights = attention.weights if attention and shading else None
        lines = [*top, *self.sentence.draw(width, max(1, room), weights), *rows, self._answer_line(level, width)]
        return lines + [Text()] * (height - len(lines) - len(footer)) + footer

    def scroll(self, key: str) -> None:
        (self._window if self.draft.card.item.query.options else self.sentence).scroll(key)

    def _draw_with_options(
        self, top: list[Text], footer: list[Text], level: Fraction, width: int, height: int
    ) -> list[Text]:
        if self.draft.shows_rows and not self.typing:
            rows = draw_options(self._task, self.draft, level, self.cursor, width)
        else:
            rows = suggestions.draw_options(self._task, self.draft, self.editor, width)
        last, text = [self._answer_line(level, width)], self.sentence.whole(width)
        room = height - len(top) - len(footer) - len(last)
        if not self.typing and len(text) + len(rows) > room:
            last, room = [], room + 1
        gap = [Text()] if len(text) + len(rows) + 2 <= room else []
        lines = [*top, *self._window.draw([*gap, *text, *gap, *rows], room), *last]
        return lines + [Text()] * (height - len(lines) - len(footer)) + footer

    def _answer_line(self, level: Fraction, width: int) -> Text:
        draft = self.draft
        if self.typing:
            return self.editor.draw(self._task.labels.prompt, width)
        if own := [*draft.unaided, *draft.typed]:
            return fit(Text(f"   Your own: {printable(', '.join(own))}", "bold green"), width)
        if self._task.labels.closed and self.cursor is not None and not draft.card.item.query.options:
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
