"""Learning how far to trust an extractive model. Its spans never change, but their probabilities do."""

from collections.abc import Sequence, Set

import numpy as np

from cp_tui.annotation.answers import Answer, Extract
from cp_tui.labelling.learning.features import NO_LABEL
from cp_tui.labelling.learning.learner import in_label_order
from cp_tui.labelling.learning.learning import Learning
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.suggestions import SURE, SpanSuggestions

# A question's outcomes are its listed spans in the model's order, then no answer, and then any other span.
NONE, OTHER = MOST_CANDIDATES, MOST_CANDIDATES + 1
EDGES = 2  # From this column on, `Features.spelling` has each listed span's start and end.


class ExtractLearning(Learning):
    trains_on_the_file = False

    @staticmethod
    def outputs(label_ids: Sequence[str]) -> list[tuple[str, str]]:
        return [(str(number), "") for number in range(OTHER + 1)]

    def _listed(self, unit: int) -> dict[int, Extract]:
        passage, edges = self._queries()[unit].pair, self.features.spelling[unit, EDGES:].reshape(-1, 2).tolist()
        spans = {number: Extract((start, passage[start:end])) for number, (start, end) in enumerate(edges) if end}
        return spans | {NONE: Extract()}

    def _outcome(self, unit: int, answer: Answer) -> int:
        return next((number for number, each in self._listed(unit).items() if each == answer), OTHER)

    def _fit(self) -> None:
        features, outcomes = self.features, [self._outcome(unit, each.answer) for unit, each in self.answered.items()]
        nothing_new = np.zeros((len(outcomes), OTHER + 1), dtype=bool)
        self._lessons = Lessons(np.fromiter(self.answered, dtype=int), np.array(outcomes, dtype=int), nothing_new)
        self._p = np.exp(in_label_order(self._lessons.learner(features, self.labelling), features))
        exists = np.column_stack([features.spelling[:, EDGES + 1 :: 2] > 0, np.ones(features.count, dtype=bool)])
        self._best = np.where(features.given == NO_LABEL, (self._p[:, :OTHER] * exists).argmax(axis=1), features.given)
        self.risk = self.doubt = 1 - self._p[np.arange(features.count), self._best]
        self.words, self.in_file = np.arange(features.count), features.given

    def suggestions(self, units: np.ndarray, from_people: Set[int] = frozenset()) -> SpanSuggestions:
        rows = []
        for unit in units.tolist():
            listed, p = self._listed(unit), self._p[unit].tolist()
            ranked = sorted(listed, key=lambda number: (number != self._best[unit], -p[number]))
            row = [(listed[number].key, round(SURE * p[number])) for number in ranked]
            rows.append([(self.answered[unit].answer.key, 0), *row] if unit in from_people else row)
        return SpanSuggestions(units.tolist(), rows, self.labelling.kind.answer)

    def own_chances(self) -> dict[int, float]:
        own = self._lessons.held_out(self.features, self.labelling)[np.arange(len(self.answered)), self._lessons.labels]
        return dict(zip(self.answered, own.tolist(), strict=True))
