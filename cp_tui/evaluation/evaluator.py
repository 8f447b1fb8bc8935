"""The one evaluator: cases and their calibration in, a value for each case out. Memory stays flat."""

import functools
import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from cp_tui.conformal.calibration import Calibration, GroupCalibration

POOLED = ""  # the group of every case, where groups are not calibrated apart


class Ranking(Protocol):
    """A model's candidates for one case."""

    @property
    def scores(self) -> np.ndarray:
        """In ascending order."""

    @property
    def complete(self) -> bool:
        """Whether `scores` holds every candidate's."""

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        """Infinite for "everything", and NaN where unknown."""


@dataclass(kw_only=True)
class Case:
    """One answer's place, as one model sees it under one guarantee."""

    sentence: int  # cases of one sentence are resampled together
    scores: np.ndarray  # one for each demand: a set meets it at this threshold
    weights: np.ndarray  # of the demands; they sum to one
    correct: float  # the share of the demands that the best label meets
    rankings: Mapping[str, Ranking]  # the candidates, by the group whose calibration tests them
    group: str = POOLED  # whose calibration tests the demands
    one_true_label: bool = True
    verdicts: Sequence[tuple[float, bool]] = ()  # each judged row's score, and whether it was accepted
    traits: Mapping[str, str] = field(default_factory=dict)  # such as its genre, for coverage by group


class Outcomes(NamedTuple):
    """One value for each case. A case with several demands has weighted means."""

    sentences: np.ndarray
    correct: np.ndarray
    reachable: np.ndarray
    best_p: np.ndarray
    true_p: np.ndarray
    false_p: np.ndarray  # NaN without one true label and every candidate's score


class Sets(NamedTuple):
    """The cases' sets at one level."""

    covered: np.ndarray
    sizes: np.ndarray
    accepted_share: float | None = None  # of the rows that people judged and that are in a set


@dataclass(frozen=True)
class Evaluation:
    outcomes: Outcomes
    sets: dict[Fraction, Sets]
    traits: dict[str, np.ndarray]  # those that every case has


def share(weights: np.ndarray, met: np.ndarray) -> np.ndarray:
    """The weight of the demands that are met, rounded so that all of them make exactly one."""
    return np.minimum(1.0, np.round(weights @ met, 12))


def evaluate(
    cases: Iterable[Case], calibration: Calibration | GroupCalibration, levels: Sequence[Fraction]
) -> Evaluation:
    def calibration_of(group: str) -> Calibration:
        return calibration.of(group) if isinstance(calibration, GroupCalibration) else calibration

    @functools.cache
    def thresholds(group: str) -> np.ndarray:
        return np.array([calibration_of(group).threshold(level) for level in levels])

    outcomes, covered, sizes = array("d"), array("d"), array("d")
    judged_members, accepted_members = np.zeros(len(levels)), np.zeros(len(levels))
    traits = defaultdict(list)
    for case in cases:
        limits = thresholds(case.group)
        outcomes.extend(_outcome(case, calibration_of))
        covered.extend(share(case.weights, case.scores[:, None] <= limits).tolist())
        sizes.extend(np.sum([ranking.sizes(thresholds(group)) for group, ranking in case.rankings.items()], 0).tolist())
        if case.verdicts:
            row_scores, accepted = np.array(case.verdicts).T
            members = row_scores[:, None] <= limits
            judged_members += members.sum(axis=0)
            accepted_members += accepted @ members
        for name, value in case.traits.items():
            traits[name].append(value)

    shares = [float(yes / seen) if seen else None for yes, seen in zip(accepted_members, judged_members, strict=True)]
    by_level = map(Sets, _columns(covered, len(levels)), _columns(sizes, len(levels)), shares)
    found = Outcomes(*_columns(outcomes, len(Outcomes._fields)))
    return Evaluation(
        found,
        dict(zip(levels, by_level, strict=True)),
        {name: np.array(values) for name, values in traits.items() if len(values) == len(found.sentences)},
    )


def _columns(rows: array, count: int) -> np.ndarray:
    return np.asarray(rows).reshape(-1, count).T


def _outcome(case: Case, calibration_of: Callable[[str], Calibration]) -> tuple[float, ...]:
    """In the order of the fields of `Outcomes`."""
    true_p = calibration_of(case.group).p_values(case.scores)
    reachable = np.isfinite(case.scores)
    best_p = max(float(calibration_of(group).p_values(ranking.scores[0])) for group, ranking in case.rankings.items())
    false_p = math.nan
    if case.one_true_label and all(ranking.complete for ranking in case.rankings.values()):
        total_p = sum(calibration_of(group).p_values(ranking.scores).sum() for group, ranking in case.rankings.items())
        false_p = total_p - true_p[reachable].sum()
    return case.sentence, case.correct, float(share(case.weights, reachable)), best_p, case.weights @ true_p, false_p
