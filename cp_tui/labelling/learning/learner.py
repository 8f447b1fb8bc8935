"""The learner: a logistic correction of a model's probabilities, fitted to people's labels, for words and rows."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit, log_expit, log_softmax
from threadpoolctl import threadpool_limits

from cp_tui.labelling.learning import tf_idf
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.settings import (
    FOLDS,
    MOST_TERM_WEIGHTS,
    MOST_UNITS_IN_A_FOLD,
    LearnerSettings,
)

_UNITS_AT_ONCE = 10_000
_NEVER = 1e3  # taken from a log-probability to rule its label out


class LearnerInputs(NamedTuple):
    candidates: np.ndarray  # [unit, candidate]: label numbers
    log_p: np.ndarray  # [unit, candidate]: from the model
    in_file: np.ndarray  # [unit, candidate]: whether the file has that label
    vectors: np.ndarray  # [unit, dimension]
    keys: tuple[np.ndarray, ...] = ()  # Each has a number for each unit, and equal numbers share weights.
    hints: np.ndarray | None = None  # [unit, candidate]: any further evidence, such as the file's confidence
    terms: np.ndarray | None = None

    @classmethod
    def of(cls, features: Features) -> "LearnerInputs":
        guess = features.candidates[:, 0] + (features.given.astype(np.int64) - NO_LABEL) * 2**16
        in_file, keys = features.candidates == features.given[:, None], (*features.spelling[:, :2].T, guess)
        hints = in_file * features.told.sum(axis=1, keepdims=True, dtype=np.float32)
        return cls(features.candidates, features.log_p, in_file, features.vectors, keys, hints, features.terms)


class Weights(NamedTuple):
    trust: np.ndarray  # in the model, in the file, and in the hints
    dense: np.ndarray  # [dimension, label]
    bias: np.ndarray  # [label]
    of_terms: np.ndarray  # [term, label]
    keyed: np.ndarray  # for each pair of a key and a label that was seen. The last is for all others, and is zero.


class _Design(NamedTuple):
    """Some units' inputs, laid out as the weights take them. Their logits are linear in the weights."""

    sources: np.ndarray  # [source, unit, candidate]
    vectors: np.ndarray
    cells: np.ndarray  # [unit, candidate]: its place in a flat table of [unit, label]
    places: list[np.ndarray]  # among the keyed weights
    terms: csr_matrix | None  # [unit, term]

    def logits(self, weights: Weights) -> np.ndarray:
        by_label = self.vectors @ weights.dense + weights.bias
        if self.terms is not None:
            by_label += self.terms @ weights.of_terms
        logits = np.tensordot(weights.trust, self.sources, 1) + by_label.take(self.cells)
        return sum((weights.keyed.take(each) for each in self.places), logits)

    def gradient(self, weights: Weights, slopes: np.ndarray) -> Weights:
        """A loss's slope along each weight, from its slope along each logit. This is `logits` in reverse."""
        by_label = np.zeros((len(slopes), len(weights.bias)), dtype=np.float32)
        np.add.at(by_label.ravel(), self.cells.ravel(), slopes.ravel())
        keyed = np.zeros_like(weights.keyed)
        for each in self.places:
            np.add.at(keyed, each.ravel(), slopes.ravel())
        return Weights(
            trust=np.tensordot(self.sources, slopes, 2),
            dense=self.vectors.T @ by_label,
            bias=by_label.sum(axis=0),
            of_terms=weights.of_terms if self.terms is None else self.terms.T @ by_label,
            keyed=keyed,
        )


class Learner:
    def __init__(
        self,
        seen: LearnerInputs,
        wanted: np.ndarray,
        label_count: int,
        settings: LearnerSettings,
        unknown: np.ndarray | None = None,
    ) -> None:
        """Fit to `wanted`, which has each unit's share for each of its candidates.

        `unknown` marks the candidates that did not exist when a unit was labelled. Its answer says nothing of them.
        """
        self._settings, self._label_count = settings, label_count
        self._known = [np.unique(keys) for keys in seen.keys[: len(settings.key_scales)]]
        pairs = [np.unique(cells) for cells in self._cells(seen)]
        starts = np.cumsum([0, *map(len, pairs)])
        self._places = [np.full((len(known) + 1) * label_count, starts[-1], np.int32) for known in self._known]
        for places, used, start in zip(self._places, pairs, starts, strict=False):
            places[used] = start + np.arange(len(used))
        self._terms = _commonest_terms(seen.terms, MOST_TERM_WEIGHTS // label_count if settings.term_scale else 0)

        sizes = [3, seen.vectors.shape[1] * label_count, label_count, len(self._terms) * label_count, starts[-1] + 1]
        means = np.repeat([0, 0, settings.bias_mean, 0, 0], sizes).astype(float)
        scales = np.repeat([0.0, settings.vector_scale, settings.bias_scale, settings.term_scale, 0], sizes)
        means[:3], scales[:3] = zip(settings.model_trust, settings.file_trust, settings.hint_trust, strict=True)
        scales[-sizes[-1] : -1] = np.repeat(settings.key_scales, np.diff(starts))
        centre, spread, ends = means.astype(np.float32), scales.astype(np.float32), np.cumsum(sizes[:-1])
        design, shares = self._design(seen), wanted.astype(np.float32)
        ruled_out = np.float32(0) if unknown is None else np.float32(_NEVER) * unknown

        def weights_at(standardised: np.ndarray) -> Weights:
            trust, dense, bias, of_terms, keyed = np.split(centre + spread * standardised.astype(np.float32), ends)
            return Weights(trust, dense.reshape(-1, label_count), bias, of_terms.reshape(-1, label_count), keyed)

        def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights = weights_at(point)
            surprise, slopes = _surprise(design.logits(weights) - ruled_out, shares, settings.independent)
            gradient = np.concatenate([each.ravel() for each in design.gradient(weights, slopes)])
            return float(point @ point) / 2 + surprise, point + spread * gradient

        options = {"maxiter": settings.iterations, "maxcor": 6}
        with threadpool_limits(1, "blas"):  # The products are so small that more threads would only spin.
            best = minimize(loss_and_gradient, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options=options)
        self.weights = weights_at(best.x)

    @classmethod
    def of_labels(
        cls,
        judged: Features,
        labels: np.ndarray,
        label_count: int,
        settings: LearnerSettings,
        unknown: np.ndarray | None = None,
        counts: np.ndarray | None = None,
    ) -> "Learner":
        """A label that is not among its unit's candidates teaches nothing. `unknown` is by [unit, label number].

        An answer counts as often as `counts` has for its label, and the labels' odds are put right afterwards.
        """
        wanted = judged.candidates == labels[:, None]
        usable = wanted.any(axis=1)
        if unknown is not None:
            unknown = (np.take_along_axis(unknown, judged.candidates.astype(int), axis=1) & ~wanted)[usable]
        counts = np.ones(label_count) if counts is None else counts
        shares = (wanted * counts[labels][:, None])[usable]
        learner = cls(LearnerInputs.of(judged.only(usable)), shares, label_count, settings, unknown)
        learner.weights.bias[:] -= np.log(counts)
        return learner

    def _cells(self, inputs: LearnerInputs) -> list[np.ndarray]:
        """For each kind of key, a number for every [unit, candidate]. All keys that were never seen share theirs."""
        pairs = zip(self._known, inputs.keys, strict=False)
        numbers = (np.where(np.isin(keys, known), np.searchsorted(known, keys), len(known)) for known, keys in pairs)
        return [each[:, None] * self._label_count + inputs.candidates for each in numbers]

    def _design(self, inputs: LearnerInputs) -> _Design:
        hints = np.zeros_like(inputs.log_p) if inputs.hints is None else inputs.hints
        sources = np.stack([inputs.log_p.clip(self._settings.least_log_p), inputs.in_file, hints], dtype=np.float32)
        cells = np.arange(len(inputs.candidates))[:, None] * self._label_count + inputs.candidates
        places = [places[each].astype(int) for places, each in zip(self._places, self._cells(inputs), strict=True)]
        return _Design(sources, inputs.vectors.astype(np.float32), cells, places, self._term_table(inputs.terms))

    def _term_table(self, packed: np.ndarray | None) -> csr_matrix | None:
        if packed is None or not len(self._terms):
            return None
        numbers = np.full(2**tf_idf.HASH_BITS, -1, dtype=np.int32)
        numbers[self._terms] = np.arange(len(self._terms))
        found = numbers[tf_idf.hashes(packed)]
        is_used = (packed > 0) & (found >= 0)
        starts = np.append(0, np.cumsum(is_used.sum(axis=1)))
        return csr_matrix((tf_idf.weights(packed[is_used]), found[is_used], starts), (len(packed), len(self._terms)))

    def logits(self, inputs: LearnerInputs) -> np.ndarray:
        return self._design(inputs).logits(self.weights)

    def log_p(self, features: Features) -> np.ndarray:
        """The corrected log-probability of each [unit, candidate]."""
        return log_softmax(self.logits(LearnerInputs.of(features)), axis=1)


def _surprise(logits: np.ndarray, wanted: np.ndarray, independent: bool) -> tuple[float, np.ndarray]:
    """The cross-entropy with the `wanted` shares, and its slope along each logit."""
    if independent:
        each = (1 - wanted) * logits - log_expit(logits)
        return float(each.sum(dtype=np.float64)), expit(logits) - wanted
    log_p = log_softmax(logits, axis=1)
    return -float((wanted * log_p).sum(dtype=np.float64)), np.exp(log_p) * wanted.sum(axis=1, keepdims=True) - wanted


def _commonest_terms(packed: np.ndarray | None, most: int) -> np.ndarray:
    if packed is None or not most:
        return np.zeros(0, dtype=int)
    found, uses = np.unique(tf_idf.hashes(packed[packed > 0]), return_counts=True)
    return np.sort(found[np.argsort(-uses, kind="stable")[:most]])


def in_parts(count: int) -> list[slice]:
    return [slice(start, start + _UNITS_AT_ONCE) for start in range(0, count, _UNITS_AT_ONCE)]


def taught_by_the_file(features: Features, label_count: int, settings: LearnerSettings) -> Features:
    """For an audit: probabilities that know the file's conventions. No unit learns from its own label."""
    blind = features._replace(given=np.full_like(features.given, NO_LABEL))
    order = np.random.default_rng(0).permutation(features.count)
    log_p = np.empty(features.candidates.shape, dtype=np.float32)
    for fold in range(FOLDS):
        own, others = order[fold::FOLDS], np.delete(order, slice(fold, None, FOLDS))[:MOST_UNITS_IN_A_FOLD]
        learner = Learner.of_labels(blind.only(others), features.given[others], label_count, settings)
        for part in in_parts(len(own)):
            log_p[own[part]] = learner.log_p(blind.only(own[part]))
    return features.rescored(log_p)


def in_label_order(learner: Learner, features: Features) -> np.ndarray:
    """The log-probability of each [word, tag]."""
    found = np.empty(features.candidates.shape, dtype=np.float32)
    for part in in_parts(features.count):
        own = features.only(part)
        np.put_along_axis(found[part], own.candidates.astype(int), learner.log_p(own), axis=1)
    return found
