"""Models side by side: rows, paired differences, curves and coverage by group."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.criteria import Outcomes, Sets, mean, model_criteria, paired_difference, set_criteria
from cp_tui.conformal.intervals import expected_coverage, share_interval
from cp_tui.tasks import Task


@dataclass(frozen=True)
class Evaluation:
    """One model under one target. Evaluations of the same target share their test items, in order."""

    model: str
    fingerprint: str
    target: str
    calibrated_on: str
    calibration: Calibration
    outcomes: Outcomes
    sets: dict[Fraction, Sets]
    groups: dict[str, np.ndarray]
    extras: dict[Fraction, dict[str, Any]] = field(default_factory=dict)


def curve_levels(shown: Sequence[Fraction]) -> list[Fraction]:
    """The levels to plot: those in the table, and the grid from well below them."""
    lowest = Fraction(8, 10) if min(shown) >= Fraction(95, 100) else min(Fraction(1, 2), min(shown))
    return sorted({*shown, *(level for level in levels.GRID if lowest <= level <= max(shown))})


def summarise(task: Task, evaluations: Sequence[Evaluation], shown: Sequence[Fraction]) -> dict[str, Any]:
    main = min(shown, key=lambda level: abs(level - task.confidence))
    return {
        "task": task.name,
        "main_confidence": float(main),
        "models": {evaluation.model: evaluation.fingerprint for evaluation in evaluations},
        "rows": [row for evaluation in evaluations for row in _rows(task, evaluation, shown)],
        "differences": [
            _difference(first, second, level)
            for first, second in combinations(evaluations, 2)
            if first.target == second.target and len(first.outcomes.correct)
            for level in shown
        ],
        "curves": [_curve(evaluation) for evaluation in evaluations],
        "groups": [row for evaluation in evaluations for row in _by_group(evaluation, main)],
        "notes": [
            f"{evaluation.model}, {evaluation.target}: {why}."
            for evaluation in evaluations
            for level in shown
            if (why := evaluation.calibration.why_everything(level))
        ],
    }


def _rows(task: Task, evaluation: Evaluation, shown: Sequence[Fraction]) -> list[dict[str, Any]]:
    overall = model_criteria(evaluation.outcomes)
    calibration = evaluation.calibration
    return [
        {
            "task": task.name,
            "model": evaluation.model,
            "target": evaluation.target,
            "confidence": float(level),
            **overall,
            **set_criteria(evaluation.outcomes, evaluation.sets[level]),
            "threshold": None if calibration.why_everything(level) else calibration.threshold(level),
            "calibrated_on": evaluation.calibrated_on,
            "calibration_items": calibration.items,
            "expected_coverage": expected_coverage(calibration.items, overall["n"], level) if overall["n"] else None,
            **evaluation.extras.get(level, {}),
        }
        for level in shown
    ]


def _difference(first: Evaluation, second: Evaluation, level: Fraction) -> dict[str, Any]:
    sentences = first.outcomes.sentences
    return {
        "target": first.target,
        "confidence": float(level),
        "models": [second.model, first.model],
        "accuracy": paired_difference(second.outcomes.correct, first.outcomes.correct, sentences),
        "coverage": paired_difference(second.sets[level].covered, first.sets[level].covered, sentences),
        "mean_size": paired_difference(second.sets[level].sizes, first.sets[level].sizes, sentences),
    }


def _curve(evaluation: Evaluation) -> dict[str, Any]:
    points = [
        {"confidence": float(level), "coverage": mean(sets.covered), "mean_size": mean(sets.sizes)}
        for level, sets in sorted(evaluation.sets.items())
    ]
    return {"model": evaluation.model, "target": evaluation.target, "points": points}


def _by_group(evaluation: Evaluation, level: Fraction) -> list[dict[str, Any]]:
    sets, rows = evaluation.sets[level], []
    for grouping, names in evaluation.groups.items():
        for name in np.unique(names).tolist():
            inside = names == name
            rows.append(
                {
                    "model": evaluation.model,
                    "target": evaluation.target,
                    "confidence": float(level),
                    "by": grouping,
                    "group": name,
                    "n": int(inside.sum()),
                    "coverage": mean(sets.covered[inside]),
                    "coverage_interval": share_interval(sets.covered[inside], evaluation.outcomes.sentences[inside]),
                    "mean_size": mean(sets.sizes[inside]),
                }
            )
    return rows
