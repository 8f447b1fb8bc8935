"""People's labels as the learner takes them, and what a learner that did not see each one makes of it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learner import Learner
from cp_tui.labelling.learning.settings import FOLDS, for_the_learner
from cp_tui.study.labelling.corpus import Labelling


class SeveralLessons(NamedTuple):
    """The answers of rows that may have any number of labels."""

    units: np.ndarray
    wanted: np.ndarray  # [unit, label]
    unknown: np.ndarray  # [unit, label]: whether the label was added only after the answer

    @classmethod
    def of(cls, settled: Mapping[int, Settled], labelling: Labelling) -> "SeveralLessons":
        given = {unit: each for unit, each in settled.items() if not each.answer.is_skip}
        numbers = {label: number for number, label in enumerate(labelling.label_ids)}
        wanted, unknown = np.zeros((2, len(given), len(numbers)), dtype=bool)
        for row, each in enumerate(given.values()):
            wanted[row, [numbers[it] for it in each.answer.labels]] = True
            unknown[row, [numbers[it] for it in labelling.task.labels.added_since(each.by.additions)]] = True
        return cls(np.fromiter(given, dtype=int), wanted, unknown & ~wanted)

    def only(self, chosen: np.ndarray) -> "SeveralLessons":
        return SeveralLessons(*(part[chosen] for part in self))


class Lessons(NamedTuple):
    units: np.ndarray
    labels: np.ndarray  # by number
    unknown: np.ndarray  # [unit, label]: whether the label was added only after the answer

    @classmethod
    def of(cls, settled: Mapping[int, Settled], labelling: Labelling) -> "Lessons":
        numbers = {label: number for number, label in enumerate(labelling.label_ids)}
        given = {unit: each for unit, each in settled.items() if not each.answer.is_skip}
        unknown = np.zeros((len(given), len(numbers)), dtype=bool)
        for row, each in zip(unknown, given.values(), strict=True) if labelling.task.labels.added_at else ():
            row[[numbers[label] for label in labelling.task.labels.added_since(each.by.additions)]] = True
        labels = (numbers[each.answer.labels[0]] for each in given.values())
        return cls(np.fromiter(given, dtype=int), np.fromiter(labels, dtype=int), unknown)

    def only(self, chosen: np.ndarray) -> "Lessons":
        return Lessons(*(part[chosen] for part in self))

    def learner(self, features: Features, labelling: Labelling) -> Learner:
        settings, unknown = for_the_learner(labelling), self.unknown if self.unknown.any() else None
        if (features.given != NO_LABEL).any():  # An audit's probabilities were fitted to this text already.
            settings = settings._replace(model_trust=settings.model_trust._replace(mean=1))
        counts = np.ones(self.unknown.shape[1])
        for label, weight in labelling.goal.weights.items():
            counts[labelling.label_ids.index(label)] = weight
        return Learner.of_labels(features.only(self.units), self.labels, len(counts), settings, unknown, counts)

    def log_p_without(self, features: Features, labelling: Labelling, chosen: np.ndarray) -> np.ndarray:
        """For each [chosen unit, label], from a learner that saw only the others."""
        unseen = features.only(self.units[chosen])
        found = np.full((unseen.count, self.unknown.shape[1]), -np.inf)
        log_p = self.only(~chosen).learner(features, labelling).log_p(unseen)
        np.put_along_axis(found, unseen.candidates.astype(int), log_p, axis=1)
        return found

    def held_out(self, features: Features, labelling: Labelling, folds: np.ndarray | None = None) -> np.ndarray:
        """The probability of each [unit, label], by cross-validation in these folds, or else in random ones."""
        p = np.zeros(self.unknown.shape)
        folds = np.random.default_rng(0).permutation(len(self.units)) % FOLDS if folds is None else folds
        for own in (folds == fold for fold in np.unique(folds)):
            p[own] = np.exp(self.log_p_without(features, labelling, own))
        return p
