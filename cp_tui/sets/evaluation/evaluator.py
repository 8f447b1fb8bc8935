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
    outcomes, sets = array("d"), array("d")
    resampled = ResampledSizes(calibration_of, levels)
    traits, groups = defaultdict(list), []
    examples: dict[int, Case] = {}
    for number, case in enumerate(cases):
        outcomes.extend(_outcome(case, calibration_of))
        sets.frombytes(_sets(case, thresholds, lengths).tobytes())
        resampled.add(case)
        groups.append(case.group if calibration.grouping.by else POOLED)
        for name, value in case.traits.items():
            traits[name].append(value)
        if case.text and len(examples) < _EXAMPLES:
            examples[number] = case

    found = Outcomes(*np.asarray(outcomes).reshape(-1, len(Outcomes._fields)).T)
    by_level = np.asarray(sets).reshape(-1, len(Sets._fields), len(levels)).T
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


def _sets(case: Case, thresholds: Callable[[str], np.ndarray], lengths: np.ndarray) -> np.ndarray:
    """Return one case's table, with a row for each field of `Sets` and a column for each level."""
    limits = thresholds(case.group)
    table = np.full((len(Sets._fields), len(limits)), np.nan)
    sets = Sets(*table)
    sets.covered[:] = case.share_met(case.scores, limits)
    sets.sizes[:] = sum(ranking.sizes(thresholds(group)) for group, ranking in case.rankings.items())
    if not np.isnan(case.ranks).any():
        sets.covered_by_list[:] = np.where(np.isnan(lengths), np.nan, case.share_met(case.ranks, lengths))
    if case.unassumed_scores is not None:
        sets.covered_by_original[:] = sets.covered - case.share_met(case.unassumed_scores, limits)
    marks = case.marks
    if marks:
        members = marks.scores[:, None] <= limits
        sets.members_accepted[:], sets.members_rejected[:] = marks.accepted @ members, marks.rejected @ members
        sets.offered_accepted[:], sets.offered_judged[:] = (
            marks.offered_accepted @ members,
            marks.offered_judged @ members,
        )
    return table


def _outcome(case: Case, calibration_of: Callable[[str], Calibration]) -> tuple[float, ...]:
    """Return one case's values, in the order of the fields of `Outcomes`."""
    verdicts = (case.marks.best_accepted, case.marks.best_rejected) if case.marks else (math.nan, math.nan)
    reachable = case.scores < math.inf
    start = case.sentence, case.correct, case.best_score, *verdicts, float(share(case.weights, reachable))
    if case.excluding:  # Its p-values speak of keeping labels out, which these criteria do not measure.
        return *start, math.nan, math.nan, math.nan
    true_p = calibration_of(case.group).p_values(case.scores)
    best_p = max(float(calibration_of(group).p_values(ranking.scores[0])) for group, ranking in case.rankings.items())
    false_p = math.nan
    if case.one_true_label and all(ranking.complete for ranking in case.rankings.values()):
        total_p = sum(calibration_of(group).p_values(ranking.scores).sum() for group, ranking in case.rankings.items())
        false_p = total_p - true_p[reachable].sum()
    return *start, best_p, case.weights @ true_p, false_p
