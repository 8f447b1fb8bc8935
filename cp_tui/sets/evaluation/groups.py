"""Coverage within groups of items, and for each annotator."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cp_tui.conformal.groups import DIFFICULTY, FIFTHS
from cp_tui.conformal.intervals import share_interval
from cp_tui.figures import BY_ANNOTATOR, FEWEST_TO_READ, GroupRow
from cp_tui.sets.evaluation.criteria import mean
from cp_tui.sets.evaluation.evaluator import Evaluation
from cp_tui.sets.evaluation.stacked import Stacked
from cp_tui.sets.evaluation.study_cases import StudyCase


class Grouped(NamedTuple):
    """Each field has one value for each case, or for each annotator's answer to a case."""

    names: np.ndarray
    covered: np.ndarray
    sizes: np.ndarray
    sentences: np.ndarray


def by_trait(evaluation: Evaluation, level: Fraction) -> dict[str, Grouped]:
    sets, sentences = evaluation.levels[level].sets, evaluation.outcomes.sentences
    places = np.argsort(evaluation.outcomes.best_score, kind="stable").argsort()
    traits = {DIFFICULTY: np.array(FIFTHS)[places * len(FIFTHS) // max(1, len(places))], **evaluation.traits}
    return {trait: Grouped(names, sets.covered, sets.sizes, sentences) for trait, names in traits.items()}


def by_annotator(tested: Sequence[StudyCase], evaluation: Evaluation, level: Fraction) -> dict[str, Grouped]:
    """Group the answers by annotator. The result is empty if one annotator judged all of the cases."""
    names = [name for case in tested for name in case.by_annotator]
    if len(set(names)) < 2:
        return {}
    demands = Stacked()
    for case in tested:
        for scores, weights in case.by_annotator.values():
            demands.add(scores, weights, case.excluding)
    thresholds = {group: evaluation.calibration_of(group).threshold(level) for group in {case.group for case in tested}}
    limits = np.array([[thresholds[case.group]] for case in tested for _ in case.by_annotator])
    sentences = np.array([case.sentence for case in tested for _ in case.by_annotator])
    sizes = evaluation.levels[level].sets.sizes.repeat([len(case.by_annotator) for case in tested])
    return {BY_ANNOTATOR: Grouped(np.array(names), demands.share_met(limits).ravel(), sizes, sentences)}


def rows(
    grouped: Mapping[str, Grouped], model: str, target: str, level: Fraction
) -> tuple[list[GroupRow], list[GroupRow]]:
    """Return a row for each group, and separately a row for each trait that merges its small groups."""

    def row(trait: str, name: str, members: Sequence[str]) -> GroupRow:
        values = grouped[trait]
        inside = np.isin(values.names, members)
        covered = values.covered[inside]
        interval = share_interval(covered, values.sentences[inside])
        size = mean(values.sizes[inside])
        return GroupRow(model, target, float(level), trait, name, len(covered), mean(covered), interval, size)

    each, merged = [], []
    for trait, values in grouped.items():
        counts = Counter(values.names.tolist())
        each += [row(trait, name, [name]) for name in sorted(counts)]
        small = sorted(name for name, count in counts.items() if count < FEWEST_TO_READ)
        if small:
            merged.append(row(trait, small[0] if len(small) == 1 else f"{len(small)} small groups", small))
    return each, merged
