"""Learning rows that may have any number of labels, each of which gets log odds of its own."""

from collections.abc import Set
from functools import cached_property

import numpy as np
from scipy.special import expit

from cp_tui.annotation.answers import SeveralLabels
from cp_tui.labelling.learning.blending import if_it_helps
from cp_tui.labelling.learning.learner import Learner, LearnerInputs, in_parts
from cp_tui.labelling.learning.learning import Learning
from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.labelling.learning.settings import FOLDS, for_the_learner
from cp_tui.labelling.learning.shared_words import shared_words
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES
from cp_tui.study.labelling.suggestions import SURE, SpanSuggestions

_SHARE_OF_THE_BEST = 1 / 3


class SeveralLearning(Learning):
    trains_on_the_file = False

    def _inputs(self, units: np.ndarray) -> LearnerInputs:
        """Its candidates are all the labels, in their order."""
        features, log_p = self.features.only(units), np.empty((len(units), len(self._ids)), dtype=np.float32)
        np.put_along_axis(log_p, features.candidates.astype(int), features.log_p, axis=1)
        log_p -= log_p.mean(axis=1, keepdims=True)
        candidates = np.indices(log_p.shape)[1]
        return LearnerInputs(
            candidates, log_p, self._given[units], features.vectors, (), self._named[units], features.terms
        )

    def _learner(self, chosen: np.ndarray) -> Learner:
        """`chosen` marks some of the answered units."""
        seen, settings = self._inputs(self._units[chosen]), for_the_learner(self.labelling)
        return Learner(seen, self._wanted[chosen], len(self._ids), settings, self._unknown[chosen])

    def _logits_without(self, chosen: np.ndarray) -> np.ndarray:
        return self._learner(~chosen).logits(self._inputs(self._units[chosen]))

    def _fit(self) -> None:
        labelling, count, marks = self.labelling, self.features.count, SeveralLessons.of(self.answered, self.labelling)
        self._ids, (self._units, self._wanted, self._unknown) = labelling.label_ids, marks
        self._given = np.zeros((count, len(self._ids) + 1), dtype=bool)
        np.put_along_axis(self._given, self.features.given.astype(int), True, axis=1)
        self._given = self._given[:, :-1]  # The padding went into the last column.
        self._named = shared_words(labelling, [query.marked_text for query in self._queries()])

        learner = self._learner(np.ones(len(self._units), dtype=bool))
        logits = np.concatenate([learner.logits(self._inputs(np.arange(count)[it])) for it in in_parts(count)])
        if self._tuned and (blend := if_it_helps(self._tuned, marks, self._logits_without, independent=True)):
            self.blend, logits = blend, blend.logits(logits, slice(None), np.arange(len(self._ids))[None])
        self._p = expit(logits)
        self._best = self._given if labelling.audit else self._p > 0.5  # In an audit the file's labels stand.
        if not labelling.audit and not len(self._units):  # A model shares its probability among a row's labels.
            log_p = self._inputs(np.arange(count)).log_p
            self._best = log_p >= log_p.max(axis=1, keepdims=True) + np.log(_SHARE_OF_THE_BEST)
        self.risk = self.doubt = 1 - np.where(self._best, self._p, 1 - self._p).prod(axis=1)
        self.words, self.in_file = np.arange(count), np.unique(self._given, axis=0, return_inverse=True)[1].ravel()

    def suggestions(self, units: np.ndarray, from_people: Set[int] = frozenset()) -> SpanSuggestions:
        rows = []
        for unit in units.tolist():
            machines = SeveralLabels(self._ids[it] for it in np.flatnonzero(self._best[unit]).tolist())
            answer = self.answered[unit].answer if unit in from_people else machines
            likeliest = np.argsort(-(self._p[unit] + self._best[unit]), kind="stable")[:MOST_CANDIDATES].tolist()
            listed = [(self._ids[it], round(SURE * float(self._p[unit, it]))) for it in likeliest]
            rows.append([(answer.key, round(SURE * (1 - float(self.risk[unit])))), *listed])
        return SpanSuggestions(units.tolist(), rows, self.labelling.kind.answer)

    @cached_property
    def _held_out(self) -> np.ndarray:
        p, folds = np.zeros(self._wanted.shape), np.random.default_rng(0).permutation(len(self._units)) % FOLDS
        for own in (folds == fold for fold in np.unique(folds)):
            p[own] = expit(self._logits_without(own))
        return p

    def own_chances(self) -> dict[int, float]:
        own = np.where(self._wanted, self._held_out, 1 - self._held_out).prod(axis=1)
        return dict(zip(self.answered, own.tolist(), strict=True))

    def label_chances(self) -> dict[int, dict[str, float]]:
        rows = (dict(zip(self._ids, row, strict=True)) for row in self._held_out.tolist())
        return dict(zip(self.answered, rows, strict=True))
