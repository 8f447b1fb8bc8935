"""Models side by side: rows, paired differences, curves and coverage by group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np
from msgspec import UNSET
from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import expected_coverage, share_interval
from cp_tui.evaluation.criteria import mean, paired_difference, set_figures
from cp_tui.evaluation.evaluator import Evaluation
from cp_tui.evaluation.results.comparison import Comparison, Curve, CurvePoint, Difference, GroupRow, Row
from cp_tui.guarantees import Guarantee
from cp_tui.tasks import Task


@dataclass(frozen=True)
class Entry:
    """One model under one guarantee. Entries of the same guarantee share their test items, in order."""

    model: str
    fingerprint: str
    guarantee: Guarantee
    calibrated_on: str
    calibration: Calibration
    evaluation: Evaluation


def curve_levels(shown: Sequence[Fraction]) -> list[Fraction]:
    """The levels to plot: those in the table, and the grid from well below them."""
    lowest = Fraction(8, 10) if min(shown) >= Fraction(95, 100) else min(Fraction(1, 2), min(shown))
    return sorted({*shown, *(level for level in levels.GRID if lowest <= level <= max(shown))})


def main_level(task: Task, shown: Sequence[Fraction]) -> Fraction:
    return min(shown, key=lambda level: abs(level - task.confidence))


def compare(
    task: Task, entries: Sequence[Entry], shown: Sequence[Fraction], data: str, claims: Mapping[str, str]
) -> Comparison:
    main = main_level(task, shown)
    return Comparison(
        task=task.name,
        main_confidence=float(main),
        models={entry.model: entry.fingerprint for entry in entries},
        rows=[row for entry in entries for row in _rows(task, entry, shown)],
        differences=[
            _difference(later, earlier, level)
            for earlier, later in combinations(entries, 2)
            if earlier.guarantee is later.guarantee
            for level in shown
        ],
        curves=[_curve(entry) for entry in entries],
        groups=[row for entry in entries for row in _by_group(entry, main)],
        notes=[
            f"{entry.model}, {entry.guarantee.name}: {why}."
            for entry in entries
            for level in shown
            if (why := entry.calibration.why_everything(level))
        ],
        data=data,
        claims=dict(claims),
    )


def _rows(task: Task, entry: Entry, shown: Sequence[Fraction]) -> list[Row]:
    outcomes, calibration = entry.evaluation.outcomes, entry.calibration
    count = len(outcomes.sentences)
    accuracy_interval = share_interval(outcomes.correct, outcomes.sentences)
    rows = []
    for level in shown:
        sets = entry.evaluation.sets[level]
        row = Row(
            **asdict(set_figures(sets, outcomes.sentences, calibration.threshold(level))),
            task=task.name,
            model=entry.model,
            target=entry.guarantee.name,
            confidence=float(level),
            n=count,
            accuracy=mean(outcomes.correct),
            accuracy_interval=accuracy_interval,
            ceiling=mean(outcomes.reachable),
            credibility=mean(outcomes.best_p),
            op=mean(outcomes.true_p),
            of=mean(outcomes.false_p),
            calibrated_on=entry.calibrated_on,
            calibration_items=calibration.items,
            expected_coverage=expected_coverage(calibration.items, count, level),
            accepted_share=sets.accepted_share if entry.guarantee.from_ticks else UNSET,
        )
        rows.append(row)
    return rows


def _difference(first: Entry, second: Entry, level: Fraction) -> Difference:
    one, other = first.evaluation, second.evaluation
    sentences = one.outcomes.sentences
    return Difference(
        target=first.guarantee.name,
        confidence=float(level),
        models=[first.model, second.model],
        accuracy=paired_difference(one.outcomes.correct, other.outcomes.correct, sentences),
        coverage=paired_difference(one.sets[level].covered, other.sets[level].covered, sentences),
        mean_size=paired_difference(one.sets[level].sizes, other.sets[level].sizes, sentences),
    )


def _curve(entry: Entry) -> Curve:
    by_level = entry.evaluation.sets
    points = [CurvePoint(float(level), mean(sets.covered), mean(sets.sizes)) for level, sets in by_level.items()]
    return Curve(entry.model, entry.guarantee.name, points)


def _by_group(entry: Entry, level: Fraction) -> list[GroupRow]:
    sets, sentences = entry.evaluation.sets[level], entry.evaluation.outcomes.sentences
    rows = []
    for trait, values in entry.evaluation.traits.items():
        for group in np.unique(values).tolist():
            inside = values == group
            row = GroupRow(
                model=entry.model,
                target=entry.guarantee.name,
                confidence=float(level),
                by=trait,
                group=group,
                n=int(inside.sum()),
                coverage=mean(sets.covered[inside]),
                coverage_interval=share_interval(sets.covered[inside], sentences[inside]),
                mean_size=mean(sets.sizes[inside]),
            )
            rows.append(row)
    return rows
