"""A corpus's word or row, with the model's probability beside each candidate wherever that may be shown."""

from rich.text import Text

from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.sitting import CorpusDraft
from cp_tui.text.display import printable, shortened
from cp_tui.text.query import Query
from cp_tui.tui.answering.answer_view import AnswerView
from cp_tui.tui.parts.drawing import bar, probability

_BAR_CELLS, _WIDEST_LINE, _LONGEST_TEXT = 10, 87, 30
_IN_FILE = "(in the file) "


def in_brief(query: Query) -> str:
    return printable(shortened(query.words[query.asked[0]] if query.asked else query.text, _LONGEST_TEXT))


class CorpusView(AnswerView[CorpusDraft]):
    takes_letters = True

    def __init__(self, labelling: Labelling, draft: CorpusDraft) -> None:
        super().__init__(labelling.task, draft)
        self.most_listed = max(len(draft.candidates), min(MOST_CANDIDATES, len(labelling.label_ids)))
        self._was_suggesting = labelling.suggest

    @property
    def question(self) -> Text:
        if not self.draft.mode.picks_one:
            return Text("Which labels fit?")
        if not self.draft.query.asked:
            return Text(f"Which {self.task.labels.noun} fits?")
        return Text.assemble(f"Which {self.task.labels.noun} for: ", (in_brief(self.draft.query), "reverse"))

    def columns(self, room: int) -> tuple[int, list[Text]]:
        return min(room, _WIDEST_LINE) - self.beside(self.draft.candidates[0]).cell_len - 1, [Text()]

    def beside(self, label: str) -> Text:
        if (chance := self.draft.offered[label]) is None:
            return Text()
        note = (_IN_FILE if label == self.draft.in_file else " " * len(_IN_FILE)) if self.draft.in_file else ""
        drawn = bar(chance, _BAR_CELLS) if chance >= 0.005 else ""
        return Text.assemble((note, "bold"), (drawn.ljust(_BAR_CELLS), "green"), f" {probability(chance):>4}")

    def remark(self) -> str:
        fixed = f"A random {self.task.scope.noun}. Its {self.task.labels.noun}s are in a fixed order, so read them."
        return fixed if self._was_suggesting and not self.draft.suggested else ""
