"""The machine's label for every unit, and how far it doubts each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from cp_tui.labelling.learning.blending import Blend
from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.learning.learner import in_parts
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.suggestions import SURE, Suggestions


class LabelPredictions(NamedTuple):
    guesses: np.ndarray  # [unit, candidate]: the label that would stand, and then the likeliest others
    chances: np.ndarray  # of each, out of SURE
    risk: np.ndarray  # that the first is wrong
    doubt: np.ndarray  # the risk, and more where one rival has most of it

    @classmethod
    def after(
        cls, features: Features, lessons: Lessons, labelling: Labelling, blend: Blend | None = None
    ) -> "LabelPredictions":
        learner, parts = lessons.learner(features, labelling), []
        of_part = labelling.goal.ranking(labelling.label_ids)
        for units in in_parts(features.count):
            part = features.only(units)
            log_p = learner.log_p(part)
            p = softmax(blend.logits(log_p, units, part.candidates), axis=1) if blend else np.exp(log_p)
            parts.append(of_part(p, part))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def with_labels(self, lessons: Lessons) -> "LabelPredictions":
        """A copy in which these labels stand first, in place of the machine's."""
        (units, labels, _), guesses, chances = lessons, self.guesses.copy(), self.chances.copy()
        is_listed = guesses[units] == labels[:, None]
        columns = np.where(is_listed.any(axis=1), is_listed.argmax(axis=1), guesses.shape[1] - 1)
        own = np.where(is_listed.any(axis=1), chances[units, columns], 0)
        guesses[units, columns], chances[units, columns] = guesses[units, 0], chances[units, 0]
        guesses[units, 0], chances[units, 0] = labels, own
        return self._replace(guesses=guesses, chances=chances)

    def suggestions(self, units: np.ndarray, label_ids: Sequence[str]) -> Suggestions:
        parts = (units.astype("<u4"), self.guesses[units].astype("<u2"), self.chances[units])
        return Suggestions(parts[0].tobytes(), parts[1].tobytes(), parts[2].tobytes(), label_ids)


Ranking = Callable[[np.ndarray, Features], LabelPredictions]


def likeliest_first(p: np.ndarray, features: Features) -> LabelPredictions:
    is_given = features.candidates == features.given[:, None]  # In an audit the file's label is the one that stands.
    order = np.argsort(-(p + 2 * is_given), axis=1, kind="stable")
    p, guesses = (np.take_along_axis(part, order, axis=1) for part in (p, features.candidates))
    risk = p[:, 1:].sum(axis=1)
    doubt = np.where(is_given.any(axis=1), 2 * risk, risk + p[:, 1])
    return LabelPredictions(
        guesses[:, :MOST_CANDIDATES].copy(), np.rint(SURE * p[:, :MOST_CANDIDATES]).astype(np.uint8), risk, doubt
    )
