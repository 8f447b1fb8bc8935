"""The learner: a logistic correction of a model's probabilities, fitted to people's labels, for words and rows."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize

from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.settings import FOLDS, MOST_UNITS_IN_A_FOLD, LearnerSettings

_UNITS_AT_ONCE = 10_000
_NEVER = 1e3  # taken from a log-probability to rule its label out


class LearnerInputs(NamedTuple):
    candidates: np.ndarray  # [unit, candidate]: label numbers
    log_p: np.ndarray  # [unit, candidate]: from the model
    in_file: np.ndarray  # [unit, candidate]: whether the file has that label
    vectors: np.ndarray  # [unit, dimension]
    keys: tuple[np.ndarray, ...] = ()  # Each has a number for each unit, and equal numbers share weights.

    @classmethod
    def of(cls, features: Features) -> "LearnerInputs":
        guess = features.candidates[:, 0] + (features.given.astype(np.int64) - NO_LABEL) * 2**16
        in_file = features.candidates == features.given[:, None]
        return cls(features.candidates, features.log_p, in_file, features.vectors, (*features.spelling[:, :2].T, guess))


class Weights(NamedTuple):
    trust: torch.Tensor  # in the model, and in the file
    dense: torch.Tensor  # [dimension, label]
    bias: torch.Tensor  # [label]
    keyed: torch.Tensor  # for each pair of a key and a label that was seen. The last is for all others, and is zero.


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

        sizes = [2, seen.vectors.shape[1] * label_count, label_count, starts[-1] + 1]
        means, scales = np.zeros(sum(sizes)), np.repeat([0.0, settings.vector_scale, settings.bias_scale, 0], sizes)
        means[:2], scales[:2] = zip(settings.model_trust, settings.file_trust, strict=True)
        scales[-sizes[-1] : -1] = np.repeat(settings.key_scales, np.diff(starts))
        tensors, shares = self._tensors(seen), torch.as_tensor(wanted, dtype=torch.float32)

        def weights(standardised: torch.Tensor) -> Weights:
            trust, dense, *rest = (torch.as_tensor(means) + torch.as_tensor(scales) * standardised).float().split(sizes)
            return Weights(trust, dense.reshape(seen.vectors.shape[1], label_count), *rest)

        def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
            point = torch.tensor(values, requires_grad=True)
            log_p = _log_p(weights(point), *tensors)
            if unknown is not None:
                log_p = (log_p - _NEVER * torch.as_tensor(unknown)).log_softmax(1)
            loss = point @ point / 2 - (shares * log_p).sum(dtype=torch.float64)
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
    ) -> "Learner":
        """A label that is not among its unit's candidates teaches nothing. `unknown` is by [unit, label number]."""
        wanted = judged.candidates == labels[:, None]
        usable = wanted.any(axis=1)
        if unknown is not None:
            unknown = (np.take_along_axis(unknown, judged.candidates.astype(int), axis=1) & ~wanted)[usable]
        return cls(LearnerInputs.of(judged.only(usable)), wanted[usable], label_count, settings, unknown)

    def _cells(self, inputs: LearnerInputs) -> list[np.ndarray]:
        """For each kind of key, a number for every [unit, candidate]. All keys that were never seen share theirs."""
        pairs = zip(self._known, inputs.keys, strict=False)
        numbers = (np.where(np.isin(keys, known), np.searchsorted(known, keys), len(known)) for known, keys in pairs)
        return [each[:, None] * self._label_count + inputs.candidates for each in numbers]

    def _tensors(self, inputs: LearnerInputs) -> list[torch.Tensor]:
        sources = np.stack([inputs.log_p.clip(self._settings.least_log_p), inputs.in_file], dtype=np.float32)
        places = (places[cells] for places, cells in zip(self._places, self._cells(inputs), strict=True))
        parts = (sources, inputs.vectors.astype(np.float32), inputs.candidates.astype(np.int64), *places)
        return list(map(torch.as_tensor, parts))

    def log_p(self, features: Features) -> np.ndarray:
        """The corrected log-probability of each [unit, candidate]."""
        return _log_p(self.weights, *self._tensors(LearnerInputs.of(features))).numpy()


def _log_p(
    weights: Weights, sources: torch.Tensor, vectors: torch.Tensor, candidates: torch.Tensor, *places: torch.Tensor
) -> torch.Tensor:
    logits = torch.tensordot(weights.trust, sources, 1) + (vectors @ weights.dense + weights.bias).gather(1, candidates)
    return sum((weights.keyed.index_select(0, each.ravel()).view(each.shape) for each in places), logits).log_softmax(1)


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
