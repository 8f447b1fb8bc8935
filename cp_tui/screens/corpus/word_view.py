"""How the labelling page looks. A user's text never has a column to its right, since terminals differ on its width."""

from rich.text import Text

from cp_tui import levels
from cp_tui.screens.parts.drawing import abridged, bar, dotted, fit, paragraphs, probability, spread
from cp_tui.screens.parts.editor import AnswerEditor
from cp_tui.screens.parts.sentence import SentenceView
from cp_tui.study.labelling.prospect import Prospect
from cp_tui.study.labelling.sitting import LabellingSitting, Question
from cp_tui.study.labelling.steps import MOST_ROWS
from cp_tui.study.labelling.verdicts import LEARNING, SAMPLING
from cp_tui.text.display import duration, printable, shortened

_BAR_CELLS, _WIDEST_ROW, _LONGEST_WORD, _ALIGNED_NAME = 10, 90, 30, 24


def heading(sitting: LabellingSitting, ahead: Prospect, back: int, width: int) -> list[Text]:
    state = dotted(ahead.stage, f"{ahead.words} left", ahead.remaining and f"about {duration(ahead.minutes)}")
    title = dotted("cp-tui", sitting.study.path.name, sitting.annotator)
    done = dotted(f"you have answered {sitting.judged:,}", back and f"{back:,} back")
    goal = f"goal: at most {levels.percent(sitting.labelling.error)} wrong"
    return [spread(title, state, width, "bold reverse"), spread(done, goal, width, "dim")]


def interlude(ahead: Prospect, noun: str, fault: str, width: int) -> list[Text]:
    """While there is no word to show."""
    if fault:
        text = f"The next {noun}s could not be chosen. {fault}"
    elif ahead.stage == LEARNING:
        text = f"Learning from the answers so far. The next {noun}s will appear here in a moment."
    else:
        text = f"A colleague has the last {noun}s of this stage. Any that they leave for a minute will appear here."
    return paragraphs(f"\n\n{text}", width)


class WordView:
    def __init__(self, sitting: LabellingSitting, question: Question) -> None:
        self.question = question
        self._labels = sitting.task.labels
        query = sitting.query(question.unit)
        self.sentence = SentenceView(query)
        self._noun = sitting.labelling.noun
        self._is_whole, word = not query.asked, query.words[query.asked[0]] if query.asked else query.text
        self.short_word = printable(shortened(word, _LONGEST_WORD))
        self._in_file = "" if question.stage == SAMPLING else sitting.label_in_the_file(question.unit)
        self.editor = AnswerEditor(sitting.task, MOST_ROWS)
        self.typing = False
        self.seconds = 0.0

    def draw(self, width: int, height: int) -> list[Text]:
        if self.typing and self.editor.text.strip():
            rows = self.editor.completions(width)
        else:
            rows = [self._row(number, label, width) for number, label in enumerate(self.question.offered, start=1)]
        asking = Text.assemble((f"   Which {self._labels.noun} for: ", "bold"), (self.short_word, "bold reverse"))
        asking = Text(f"   Which {self._labels.noun} fits?", "bold") if self._is_whole else asking
        below = [asking, *rows, *[Text()] * (MOST_ROWS - len(rows)), self._last_line(width)]
        return [*self.sentence.draw(width, max(1, height - len(below))), *below]

    def _row(self, number: int, label: str, width: int) -> Text:
        earlier, chance = self.question.earlier, self.question.offered[label]
        note = " (in the file)" if label == self._in_file else ""
        aligned = min(_ALIGNED_NAME, max(5, *map(len, self.question.offered)))
        name = f"{abridged(printable(label), min(width, _WIDEST_ROW) - _BAR_CELLS - len(note) - 10):<{aligned}}  "
        start = Text.assemble(">" if earlier and earlier.label == label else " ", (f"{number} {name}", "bold"))
        room = min(width, _WIDEST_ROW) - start.cell_len - _BAR_CELLS - len(note) - 7
        named = start + Text(printable(self._labels.explain(label)))
        named.rstrip()
        row = Text.assemble(fit(named, start.cell_len + room), (note, "bold"))
        if chance is None:
            return row
        drawn = bar(chance, _BAR_CELLS) if chance >= 0.005 else ""
        return Text.assemble(row, " ", (drawn.ljust(_BAR_CELLS), "green"), f" {probability(chance):>4}")

    def _last_line(self, width: int) -> Text:
        if self.typing:
            return self.editor.draw(self._labels.prompt, width)
        if earlier := self.question.earlier:
            return Text(f"   You said: {printable(earlier.label or 'skip')}", "bold green")
        sampled = self.question.stage == SAMPLING
        return Text(
            f"   A random {self._noun}. Its {self._labels.noun}s are in a fixed order, so read them."
            if sampled
            else "",
            "dim",
        )
