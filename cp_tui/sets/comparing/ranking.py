"""Models compared item by item: which ranks the answer higher, by an exact sign test.

A set's size depends on a threshold that was itself estimated. One lucky threshold shrinks all of a model's sets at
once, so a test of paired sizes would find differences between equal models. A rank involves no threshold.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from cp_tui.sets.comparing.results import RankTally
from cp_tui.sets.evaluation.cases import Case
from cp_tui.study.rounds.predictions import STORED_LABELS


@dataclass
class Ranks:
    """Where one model ranks what each item asks for. The lists have one value for each demand."""

    ranks: list[float] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    items: int = 0

    @classmethod
    def of(cls, cases: Iterable[Case]) -> "Ranks":
        found = cls()
        for case in cases:
            found._add(case)
        return found

    def noting(self, cases: Iterable[Case]) -> Iterator[Case]:
        """Passes on cases that are too large to be kept for a second reading."""
        for case in cases:
            self._add(case)
            yield case

    def _add(self, case: Case) -> None:
        self.ranks += case.ranks.tolist()
        self.weights += case.weights.tolist()
        self.sentences += [case.sentence] * len(case.ranks)
        self.items += 1


def tally(first: Ranks, second: Ranks, pairs: int = 1) -> RankTally:
    """Each sentence votes once, since its items are not independent. `pairs` counts the pairs that are tested."""
    one, other = np.array(first.ranks), np.array(second.ranks)
    if np.isnan(one).any() or np.isnan(other).any():
        # Without a model's weights only its stored labels have ranks, so all later ones tie, for both models.
        one, other = np.fmin(one, STORED_LABELS + 1), np.fmin(other, STORED_LABELS + 1)
    leads = np.array(first.weights) * ((one < other).astype(float) - (one > other))
    _, sentence = np.unique(first.sentences, return_inverse=True)
    votes = np.bincount(sentence, leads).round(9)
    higher, lower = int((votes > 0).sum()), int((votes < 0).sum())
    p_value = min(1.0, 2 * float(special.bdtr(min(higher, lower), higher + lower, 0.5)))
    return RankTally(
        items=first.items,
        higher=higher,
        lower=lower,
        tied=len(votes) - higher - lower,
        p_value=p_value,
        adjusted_p_value=min(1.0, pairs * p_value),
    )
