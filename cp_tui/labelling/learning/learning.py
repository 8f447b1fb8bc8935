"""What the planner needs from a learner, and the learner for units that have one label."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property, partial

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning.blending import Blend, Tuned, if_it_helps
from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.learning.lessons import Lessons, SeveralLessons
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.suggestions import AnySuggestions
from cp_tui.text.query import Query


class Learning(ABC):
    """A learner that has been fitted to some settled answers. Each array has a value for every unit."""

    risk: np.ndarray  # that the machine's answer is wrong
    doubt: np.ndarray  # how much there is to gain by asking
    words: np.ndarray  # Units with the same number are so alike that one answer may settle the rest.
    in_file: np.ndarray  # In an audit, units with the same number have the same answer in the file.
    blend: Blend | None = None  # with a fine-tuned encoder, where that helps
    has_a_row_for_each_unit = True  # in its features
    trains_on_the_file = True  # In an audit, the features first learn from the file's own labels.

    def __init__(
        self,
        labelling: Labelling,
        features: Features,
        settled: Mapping[int, Settled],
        queries: Callable[[], Sequence[Query]] = list,
        tuned: Tuned | None = None,
    ) -> None:
        self.labelling, self.features, self._queries, self._tuned = labelling, features, queries, tuned
        self.answered = {unit: each for unit, each in settled.items() if not each.answer.is_skip}
        self._fit()

    @staticmethod
    def outputs(label_ids: Sequence[str]) -> list[tuple[str, str]]:
        """What each of the learner's numbers stands for: a mark of its own, and a label's id or ""."""
        return [("", label) for label in label_ids]

    @staticmethod
    def rows_of(features: Features, units: slice) -> slice:
        """The rows of the features that are about these units."""
        return units

    @property
    def knows_nothing(self) -> bool:
        """Whether it has no answers, and a model that says the same of every unit."""
        first = self.features.only(slice(1_000))
        is_even = all((part == part[0]).all() for part in (first.surprise, first.candidates))
        return not self.answered and is_even and not self.labelling.audit

    @abstractmethod
    def _fit(self) -> None: ...

    @abstractmethod
    def suggestions(self, units: np.ndarray, from_people: Set[int] = frozenset()) -> AnySuggestions:
        """On the answered units in `from_people`, the person's answer stands in place of the machine's."""

    @abstractmethod
    def own_chances(self) -> dict[int, float]:
        """The probability of each settled answer, from a learner that did not see it."""

    def label_chances(self) -> dict[int, dict[str, float]]:
        """From the same learner, the probability of any of the labels on each answered unit."""
        return {unit: {} for unit in self.answered}


class LabelLearning(Learning):
    def _fit(self) -> None:
        self._lessons = lessons = Lessons.of(self.answered, self.labelling)
        if self._tuned:
            quick_without = partial(lessons.log_p_without, self.features, self.labelling)
            self.blend = if_it_helps(
                self._tuned, SeveralLessons.of(self.answered, self.labelling), quick_without, False
            )
        self._predictions = LabelPredictions.after(self.features, lessons, self.labelling, self.blend)
        self.risk, self.doubt = self._predictions.risk, self._predictions.doubt
        self.words, self.in_file = self.features.spelling[:, 0], self.features.given

    def suggestions(self, units: np.ndarray, from_people: Set[int] = frozenset()) -> AnySuggestions:
        predictions = self._predictions
        if from_people:
            predictions = predictions.with_labels(self._lessons.only(np.isin(self._lessons.units, list(from_people))))
        return predictions.suggestions(units, self.labelling.label_ids)

    @cached_property
    def _held_out(self) -> np.ndarray:
        return self._lessons.held_out(self.features, self.labelling)

    def own_chances(self) -> dict[int, float]:
        own = self._held_out[np.arange(len(self.answered)), self._lessons.labels]
        return dict(zip(self.answered, own.tolist(), strict=True))

    def label_chances(self) -> dict[int, dict[str, float]]:
        rows = (dict(zip(self.labelling.label_ids, row, strict=True)) for row in self._held_out.tolist())
        return dict(zip(self.answered, rows, strict=True))
