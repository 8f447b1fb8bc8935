"""The learner: a logistic correction of a model's probabilities, fitted to people's labels, for words and rows."""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from torch.nn.functional import binary_cross_entropy_with_logits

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
    trust: torch.Tensor  # in the model, in the file, and in the hints
    dense: torch.Tensor  # [dimension, label]
    bias: torch.Tensor  # [label]
    of_terms: torch.Tensor  # [term, label]
    keyed: torch.Tensor  # for each pair of a key and a label that was seen. The last is for all others, and is zero.


class _Tensors(NamedTuple):
    sources: torch.Tensor  # [source, unit, candidate]
    vectors: torch.Tensor
    candidates: torch.Tensor
    places: list[torch.Tensor]  # among the keyed weights
    terms: csr_matrix | None  # [unit, term]


class SparseProduct(torch.autograd.Function):
    """A sparse table times some weights. SciPy does this and its transpose much faster than PyTorch."""

    @staticmethod
    def forward(context: Any, table: csr_matrix, weights: torch.Tensor) -> torch.Tensor:
        context.table = table
        return torch.from_numpy(table @ weights.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, torch.from_numpy(context.table.T @ gradients[0].numpy())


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
        tensors, shares = self._tensors(seen), torch.as_tensor(wanted, dtype=torch.float32)
        is_unknown = torch.as_tensor(np.zeros((1, 1), dtype=bool) if unknown is None else unknown)
        centre, spread = (torch.as_tensor(each, dtype=torch.float32) for each in (means, scales))

        def weights(standardised: torch.Tensor) -> Weights:
            trust, dense, bias, of_terms, keyed = (centre + spread * standardised.float()).split(sizes)
            return Weights(
                trust,
                dense.reshape(seen.vectors.shape[1], label_count),
                bias,
                of_terms.reshape(len(self._terms), label_count),
                keyed,
            )

        def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
            point = torch.tensor(values, requires_grad=True)
            logits = _logits(weights(point), tensors)
            if settings.independent:
                surprise = binary_cross_entropy_with_logits(logits, shares, reduction="none") * ~is_unknown
            else:
                surprise = -shares * (logits - _NEVER * is_unknown).log_softmax(1)
            loss = point @ point / 2 + surprise.sum(dtype=torch.float64)
            return loss.item(), torch.autograd.grad(loss, point)[0].numpy()

        options = {"maxiter": settings.iterations, "maxcor": 6}
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # PyTorch's idle threads and SciPy's would spin against each other at every step.
        try:
            best = minimize(loss_and_gradient, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options=options).x
        finally:
            torch.set_num_threads(threads)
        self.weights = weights(torch.as_tensor(best))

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
        learner.weights.bias.sub_(torch.as_tensor(np.log(counts)))
        return learner

    def _cells(self, inputs: LearnerInputs) -> list[np.ndarray]:
        """For each kind of key, a number for every [unit, candidate]. All keys that were never seen share theirs."""
        pairs = zip(self._known, inputs.keys, strict=False)
        numbers = (np.where(np.isin(keys, known), np.searchsorted(known, keys), len(known)) for known, keys in pairs)
        return [each[:, None] * self._label_count + inputs.candidates for each in numbers]

    def _tensors(self, inputs: LearnerInputs) -> _Tensors:
        hints = np.zeros_like(inputs.log_p) if inputs.hints is None else inputs.hints
        sources = np.stack([inputs.log_p.clip(self._settings.least_log_p), inputs.in_file, hints], dtype=np.float32)
        parts = (sources, inputs.vectors.astype(np.float32), inputs.candidates.astype(np.int64))
        places = (places[cells] for places, cells in zip(self._places, self._cells(inputs), strict=True))
        first, second, third = map(torch.as_tensor, parts)
        return _Tensors(first, second, third, list(map(torch.as_tensor, places)), self._term_table(inputs.terms))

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
        return _logits(self.weights, self._tensors(inputs)).numpy()

    def log_p(self, features: Features) -> np.ndarray:
        """The corrected log-probability of each [unit, candidate]."""
        return _logits(self.weights, self._tensors(LearnerInputs.of(features))).log_softmax(1).numpy()


def _commonest_terms(packed: np.ndarray | None, most: int) -> np.ndarray:
    if packed is None:
        return np.zeros(0, dtype=int)
    found, uses = np.unique(tf_idf.hashes(packed[packed > 0]), return_counts=True)
    return np.sort(found[np.argsort(-uses, kind="stable")[:most]])


def _logits(weights: Weights, given: _Tensors) -> torch.Tensor:
    by_label = given.vectors @ weights.dense + weights.bias
    if given.terms is not None:
        by_label = by_label + SparseProduct.apply(given.terms, weights.of_terms)
    logits = torch.tensordot(weights.trust, given.sources, 1) + by_label.gather(1, given.candidates)
    return sum((weights.keyed.index_select(0, each.ravel()).view(each.shape) for each in given.places), logits)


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
