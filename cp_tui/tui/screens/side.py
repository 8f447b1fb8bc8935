"""The panels that a large terminal shows beside the unit: one's last answers, and what to judge."""

from typing import TYPE_CHECKING

from textual.content import Content

from cp_tui.text.display import abridged
from cp_tui.text.query import BLANK
from cp_tui.tui.screens.readers import guidelines_in
from cp_tui.tui.text import BLANK_LINE, fit, paragraphs, plain
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.panel import Drawn, Panel, clickable

if TYPE_CHECKING:
    from cp_tui.tui.screens.answering import AnswerScreen

_MOST_ANSWERS, _MOST_LABELS = 15, 20
_BEFORE_THE_BLANK = 12


def _excerpt(text: str) -> str:
    """It starts a word or two before any blank."""
    start = text.rfind(" ", 0, max(0, text.find(BLANK) - _BEFORE_THE_BLANK)) + 1
    return f"{'…' if start else ''}{text[start:].replace(BLANK, '___')}"


def last_answers(screen: "AnswerScreen") -> Panel:
    def draw(width: int, height: int) -> Drawn:
        entries, lines = screen.sitting.recent(min(height, _MOST_ANSWERS)), []
        answers = [entry.in_words(screen.sitting.task.labels.name_of) for entry in entries]
        room = min(width // 2, max(map(len, answers), default=0))
        for entry, answer in zip(entries, answers, strict=True):
            said = fit(plain(abridged(answer, room), "bold"), room)
            line = fit(Content.assemble(said, "  ", plain(_excerpt(entry.text)[:width], "dim")), width)
            line = line.stylize_before("on $row") if entry.back == screen.back else line
            lines.append(clickable(line, f"reopen({entry.back})"))
        title = "Your last decisions" if screen.shows_everyone else "Your last answers"
        return Drawn(lines or [plain("There are none to show.", "dim")], plain(title))

    return Panel(draw, "last-answers")


def guide(screen: "AnswerScreen", id: str) -> Panel:
    """Of a long list of labels, it describes those that are on screen."""

    def draw(width: int, _height: int) -> Drawn:
        lines = guidelines_in(screen.sitting.settings.guidelines, width)
        if screen.is_asking and not screen.view.draft.query.options:
            labels, draft = screen.view.asked.labels, screen.view.draft
            listed = (
                labels.ids if len(labels.ids) <= _MOST_LABELS else draft.candidates if draft.shows_candidates else []
            )
            if labels.closed and any(labels.explain(label) or labels.examples_of(label) for label in listed):
                lines += [*label_text.in_full(labels, listed, width, screen.view.takes_letters), BLANK_LINE]
        return Drawn([*lines, *paragraphs(screen.job_in_brief(), width)], plain("What to judge"))

    return Panel(draw, id)
