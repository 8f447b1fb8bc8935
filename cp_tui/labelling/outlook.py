"""The machine's label for every unit, and how far it doubts each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.learner import Learner, in_parts
from cp_tui.labelling.settings import FOLDS, for_the_learner
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import MOST_CANDIDATES, SURE, Suggestions


class Outlook(NamedTuple):
    guesses: np.ndarray  # [unit, candidate]: the label that would stand, and then the likeliest others
    chances: np.ndarray  # of each, out of SURE
    risk: np.ndarray  # that the first is wrong
    doubt: np.ndarray  # the risk, and more where one rival has most of it

    @classmethod
    def after(cls, features: Features, labelled: Mapping[int, str], labelling: Labelling) -> "Outlook":
        learner = _learner(features, *_numbered(labelled, labelling), labelling)
        parts = [_part(learner, features.only(part)) for part in in_parts(features.count)]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def with_labels(self, labelled: Mapping[int, str], labelling: Labelling) -> "Outlook":
        """A copy in which these labels stand first, in place of the machine's."""
        (units, labels), guesses, chances = _numbered(labelled, labelling), self.guesses.copy(), self.chances.copy()
        is_listed = guesses[units] == labels[:, None]
        columns = np.where(is_listed.any(axis=1), is_listed.argmax(axis=1), guesses.shape[1] - 1)
        own = np.where(is_listed.any(axis=1), chances[units, columns], 0)
        guesses[units, columns], chances[units, columns] = guesses[units, 0], chances[units, 0]
        guesses[units, 0], chances[units, 0] = labels, own
        return self._replace(guesses=guesses, chances=chances)

    def suggestions(self, units: np.ndarray, label_ids: Sequence[str]) -> Suggestions:
        parts = (units.astype("<u4"), self.guesses[units].astype("<u2"), self.chances[units])
        return Suggestions(parts[0].tobytes(), parts[1].tobytes(), parts[2].tobytes(), label_ids)


def _numbered(labelled: Mapping[int, str], labelling: Labelling) -> tuple[np.ndarray, np.ndarray]:
    numbers = {label: number for number, label in enumerate(labelling.label_ids)}
    return np.fromiter(labelled, dtype=int), np.fromiter(map(numbers.get, labelled.values()), dtype=int)


def _learner(features: Features, units: np.ndarray, labels: np.ndarray, labelling: Labelling) -> Learner:
    settings = for_the_learner(labelling)
    if (features.given != NO_LABEL).any():  # An audit's probabilities were fitted to this text already.
        settings = settings._replace(model_trust=settings.model_trust._replace(mean=1))
    return Learner.of_labels(features.only(units), labels, len(labelling.label_ids), settings)


def held_out_chances(features: Features, labelled: Mapping[int, str], labelling: Labelling) -> np.ndarray:
    """The probability of each of these labels, from a learner that did not see it."""
    (units, labels), chances = _numbered(labelled, labelling), np.zeros(len(labelled))
    folds = np.random.default_rng(0).permutation(len(units)) % FOLDS
    for own in (folds == fold for fold in np.unique(folds)):
        held_out = features.only(units[own])
        p = np.exp(_learner(features, units[~own], labels[~own], labelling).log_p(held_out))
        chances[own] = (p * (held_out.candidates == labels[own, None])).sum(axis=1)
    return chances


def _part(learner: Learner, features: Features) -> Outlook:
    p = np.exp(learner.log_p(features))
    is_given = features.candidates == features.given[:, None]  # In an audit the file's label is the one that stands.
    order = np.argsort(-(p + 2 * is_given), axis=1, kind="stable")
    p, guesses = (np.take_along_axis(part, order, axis=1) for part in (p, features.candidates))
    risk = p[:, 1:].sum(axis=1)
    doubt = np.where(is_given.any(axis=1), 2 * risk, risk + p[:, 1])
    return Outlook(
        guesses[:, :MOST_CANDIDATES].copy(), np.rint(SURE * p[:, :MOST_CANDIDATES]).astype(np.uint8), risk, doubt
    )
