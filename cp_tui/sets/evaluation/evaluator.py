"""The evaluator turns cases and their calibration into figures for each case, holding one case at a time."""

import functools
import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.sets.evaluation.cases import POOLED, Case, share
from cp_tui.sets.evaluation.resampled_sizes import ResampledSizes
from cp_tui.sets.evaluation.stacked import Stacked

_EXAMPLES = 3


class Outcomes(NamedTuple):
    """Each field has one value for each case, or NaN. A case with several demands has their weighted mean."""

    sentences: np.ndarray
    correct: np.ndarray
    best_score: np.ndarray
    best_accepted: np.ndarray
    best_rejected: np.ndarray
    reachable: np.ndarray
    best_p: np.ndarray
    true_p: np.ndarray
    false_p: np.ndarray


class Sets(NamedTuple):
    """Each field describes the sets at one confidence level, with one value for each case, or NaN."""

    covered: np.ndarray
    sizes: np.ndarray
    covered_by_list: np.ndarray
    covered_by_original: np.ndarray  # The set holds the original word, but nothing that the annotator accepted.
    members_accepted: np.ndarray
    members_rejected: np.ndarray
    offered_accepted: np.ndarray
    offered_judged: np.ndarray


class AtLevel(NamedTuple):
    sets: Sets
    threshold: float  # It is NaN where each group has its own threshold.
    list_length: float  # This is the k of the calibrated top-k list, or NaN where unknown.
    resampled_sizes: np.ndarray  # Each resample gives one mean set size.


@dataclass(frozen=True)
class Evaluation:
    outcomes: Outcomes
    levels: dict[Fraction, AtLevel]
    traits: dict[str, np.ndarray]  # Only the traits that every case has are kept.
    examples: dict[int, Case]  # Each is keyed by its position among the cases.
    calibration_of: Callable[[str], Calibration]  # It takes the name of a group.
    groups: np.ndarray  # the name of each case's group


def evaluate(
    cases: Iterable[Case],
    calibration: Calibration,
    levels: Sequence[Fraction],
    on_ranks: Calibration | None = None,
) -> Evaluation:
    """`on_ranks` is the same calibration made on ranks, which gives the top-k lists."""
    calibration_of = calibration.of

    @functools.cache
    def thresholds(group: str) -> np.ndarray:
        return np.array([calibration_of(group).threshold(level) for level in levels])

    lengths = np.floor([on_ranks.threshold(level) if on_ranks else math.nan for level in levels]).clip(min=0)
    outcomes, sizes, asked = array("d"), array("d"), _Asked()
    resampled = ResampledSizes(lambda group: [calibration_of(group).resampled_thresholds(levels)], len(levels))
    traits, groups, limits = defaultdict(list), [], []
    examples: dict[int, Case] = {}
    for number, case in enumerate(cases):
        outcomes.extend(_outcome(case, calibration_of))
        parts = (ranking.sizes(thresholds(group)) for group, ranking in case.rankings.items())
        sizes.extend(functools.reduce(np.add, parts).tolist())
        asked.add(case)
        limits.append(thresholds(case.group))
        resampled.add(case)
        groups.append(case.group if calibration.grouping.by else POOLED)
        for name, value in case.traits.items():
            traits[name].append(value)
        if case.text and len(examples) < _EXAMPLES:
            examples[number] = case

    found = Outcomes(*np.asarray(outcomes).reshape(-1, len(Outcomes._fields)).T)
    shape = -1, len(levels)
    by_level = np.array(asked.sets(np.reshape(limits, shape), np.reshape(sizes, shape), lengths)).transpose(2, 0, 1)
    pooled = [math.nan if calibration.grouping.by else calibration.threshold(level) for level in levels]
    figures = map(AtLevel, (Sets(*table) for table in by_level), pooled, lengths.tolist(), resampled.means())
    return Evaluation(
        found,
        dict(zip(levels, figures, strict=True)),
        {name: np.array(values) for name, values in traits.items() if len(values) == len(found.sentences)},
        examples,
        calibration_of,
        np.array(groups, dtype=str),
    )


class _Asked:
    """What the cases ask of their sets, and what people said of their labels."""

    def __init__(self) -> None:
        self._demands, self._on_ranks, self._unassumed = Stacked(), Stacked(), Stacked()
        self._verdicts = [Stacked() for _ in range(4)]

    def add(self, case: Case) -> None:
        self._demands.add(case.scores, case.weights, case.excluding)
        self._on_ranks.add(case.ranks, case.weights, case.excluding)
        if case.unassumed_scores is None:
            self._unassumed.add_unknown()
        else:
            self._unassumed.add(case.unassumed_scores, case.weights, case.excluding)
        marks = case.marks
        if marks:
            weights = marks.accepted, marks.rejected, marks.offered_accepted, marks.offered_judged
            for stacked, own in zip(self._verdicts, weights, strict=True):
                stacked.add(marks.scores, own)
        else:
            for stacked in self._verdicts:
                stacked.add_unknown()

    def sets(self, thresholds: np.ndarray, sizes: np.ndarray, lengths: np.ndarray) -> Sets:
        """`thresholds`, `sizes` and each field of the result are [case, level] tables."""
        covered = self._demands.share_met(thresholds)
        by_list = self._on_ranks.share_met(np.broadcast_to(lengths, thresholds.shape))
        return Sets(
            covered,
            sizes,
            np.where(np.isnan(lengths), np.nan, by_list),
            covered - self._unassumed.share_met(thresholds),
            *(stacked.weight_met(thresholds) for stacked in self._verdicts),
        )


def _outcome(case: Case, calibration_of: Callable[[str], Calibration]) -> tuple[float, ...]:
    """Return one case's values, in the order of the fields of `Outcomes`."""
    verdicts = (case.marks.best_accepted, case.marks.best_rejected) if case.marks else (math.nan, math.nan)
    reachable = case.scores < math.inf
    start = case.sentence, case.correct, case.best_score, *verdicts, share(case.weights.tolist(), reachable.tolist())
    if case.excluding:  # Its p-values speak of keeping labels out, which these criteria do not measure.
        return *start, math.nan, math.nan, math.nan
    true_p = calibration_of(case.group).p_values(case.scores)
    best_p = max(float(calibration_of(group).p_values(ranking.scores[0])) for group, ranking in case.rankings.items())
    false_p = math.nan
    if case.one_true_label and all(ranking.complete for ranking in case.rankings.values()):
        total_p = sum(calibration_of(group).p_values(ranking.scores).sum() for group, ranking in case.rankings.items())
        false_p = total_p - true_p[reachable].sum()
    return *start, best_p, case.weights @ true_p, false_p
