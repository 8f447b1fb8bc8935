"""A corpus's word or row, with the model's probability beside each candidate wherever that may be shown."""

from textual.content import Content

from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.sitting import CorpusDraft, CorpusSitting
from cp_tui.tasks import Task
from cp_tui.text.display import printable, shortened
from cp_tui.text.query import Query
from cp_tui.tui.text import BLANK_LINE, bar, chance, plain
from cp_tui.tui.widgets.choice_view import ChoiceView
from cp_tui.tui.widgets.passage import ASKED

_BAR_CELLS, _WIDEST_LINE, _LONGEST_TEXT = 10, 100, 30
_NARROWEST_LABEL = 24
_IN_FILE = "(in the file) "


def in_brief(query: Query) -> str:
    return printable(shortened(query.words[query.asked[0]] if query.asked else query.text, _LONGEST_TEXT))


class CorpusView(ChoiceView[CorpusDraft]):
    takes_letters = True

    def __init__(self, sitting: CorpusSitting) -> None:
        super().__init__(sitting.task)
        self._sitting = sitting

    def ask(self, task: Task, draft: CorpusDraft, keep_place: bool = False) -> None:
        labelling = self._sitting.labelling
        self.most_listed = max(len(draft.candidates), min(MOST_CANDIDATES, len(labelling.label_ids)))
        self._was_suggesting = labelling.suggest
        super().ask(task, draft, keep_place)

    @property
    def question(self) -> Content:
        noun = self.asked.labels.noun
        if not self.draft.mode.picks_one:
            return plain("Which labels fit?")
        if not self.draft.query.asked:
            return plain(f"Which {noun} fits?")
        return Content.assemble(f"Which {noun} for: ", (in_brief(self.draft.query), ASKED))

    def columns(self, room: int) -> tuple[int, list[Content]]:
        figures = self.beside(self.draft.candidates[0]).cell_length
        if not figures:
            return room, []
        labels = self.asked.labels
        if not any(map(labels.explain, self.draft.candidates)):  # Then the figures stand near the names.
            room = min(room, figures + max(_NARROWEST_LABEL, *(len(labels.name_of(it)) + 3 for it in labels.ids)))
        return min(room, _WIDEST_LINE) - figures, [plain("model's chance", "dim").pad_left(figures - _BAR_CELLS - 5)]

    def beside(self, label: str) -> Content:
        probability = self.draft.offered[label]
        if probability is None:
            return BLANK_LINE
        note = ""
        if self.draft.in_file:
            note = _IN_FILE if label == self.draft.in_file else " " * len(_IN_FILE)
        drawn = bar(probability, _BAR_CELLS) if probability >= 0.005 else " " * _BAR_CELLS
        return Content.assemble((note, "bold"), f"{chance(probability):>4} ", (drawn, "$primary"))

    def remark(self) -> str:
        fixed = f"A random {self.asked.scope.noun}. Its {self.asked.labels.noun}s are in a fixed order, so read them."
        return fixed if self._was_suggesting and not self.draft.suggested else ""
