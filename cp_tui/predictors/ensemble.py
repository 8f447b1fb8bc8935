"""An ensemble: one model whose predictions are a weighted mix of its members'."""

from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor

from cp_tui.predictors.core.base import OutputLabels, Predictor
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import Pin
from cp_tui.text.query import Query


class Mix(msgspec.Struct, frozen=True):
    """The members, by number, and the weights that `combine` mixes them with for one head."""

    members: list[int]
    exponents: list[float]
    shares: list[float]


class EnsembleConfig(msgspec.Struct, frozen=True):
    members: list[Pin]
    mixes: dict[str, Mix]  # by head


def combine(log_p: Tensor, exponents: Tensor, shares: Tensor) -> Tensor:
    """Mix [member, blank, label] log-probabilities.

    The product of the members, each to its exponent, is sharp where they agree. It is averaged with
    the members themselves (its share comes last), which keeps labels that only one of them knows.
    """
    product = torch.tensordot(exponents, log_p, dims=1).softmax(dim=1)
    return (shares[-1] * product + torch.tensordot(shares[:-1], log_p.exp(), dims=1) + 1e-37).log()


class Committee:
    """A committee gives its members' predictions over the labels that all of them can produce."""

    def __init__(self, members: Sequence[Model]) -> None:
        self.predictors = [member.predictor for member in members]
        self.words = OutputLabels(sorted(set.intersection(*(set(p.words) for p in self.predictors))))
        self._columns = [np.array([p.words.position(word) for word in self.words]) for p in self.predictors]

    def predict(self, head: str, queries: Sequence[Query], numbers: Sequence[int]) -> Tensor:
        tables = []
        for number in numbers:
            table = np.concatenate(self.predictors[number].predict_in_parts(head, queries))
            tables.append(table.take(self._columns[number], axis=1) if head == "word" else table)
        return torch.from_numpy(np.stack(tables)).log_softmax(dim=2)


class Ensemble(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._mixes = model.read_config(EnsembleConfig).mixes
        self._committee = Committee(model.members)
        self.words = self._committee.words

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        mix = self._mixes[head]
        members = self._committee.predict(head, queries, mix.members)
        mixed = combine(members, torch.tensor(mix.exponents), torch.tensor(mix.shares))
        return [part.numpy() for part in mixed.split([query.rows for query in queries])]
