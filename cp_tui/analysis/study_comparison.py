"""Comparing models on a study's own test items."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from cp_tui import levels
from cp_tui.analysis import casebook, lineup
from cp_tui.analysis.casebook import Case, Casebook
from cp_tui.analysis.caveats import caveats, conditions
from cp_tui.analysis.comparison import Evaluation, curve_levels, summarise
from cp_tui.analysis.status import agreement
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.criteria import mean
from cp_tui.errors import CpTuiError
from cp_tui.predictors.reference import reference
from cp_tui.study import calibrations, disputes
from cp_tui.study.file import Study
from cp_tui.study.items import BROWN
from cp_tui.study.predictions import StudyModel
from cp_tui.tasks import Task
from cp_tui.text.tags import word_class

ADAPTER = "adapter"
_GROWTH_POINTS = 10


def compare(
    study: Study,
    task: Task,
    target: str | None = None,
    wanted: Sequence[Fraction] = (),
    names: Sequence[str] | None = None,
    growth: bool = False,
) -> dict[str, Any]:
    """Targets about people are calibrated afresh on the judgments so far. Nothing here changes the screen."""
    book = Casebook(study, task, names)
    targets = [name for name in calibrations.TARGETS if target in (None, name) and book.count(name, "test")]
    if not targets:
        about = f"the target {target}" if target else "any target"
        raise CpTuiError(f"No test item has an answer for {about} yet. Collect some with annotate or import.")
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    cases = {(name, model): book.cases(model, name) for name in targets for model in book.models}
    evaluations = [_evaluate(book, model, name, found, shown) for (name, model), found in cases.items()]
    result = summarise(task, evaluations, shown)
    if growth:
        level = levels.parse(result["main_confidence"])
        result["growth"] = [
            _growth(book, model, name, found, level) for (name, model), found in cases.items() if name != "original"
        ]
    result["notes"] += _adapter_verdicts(result) + caveats(book, targets)
    return result | {
        "data": "study",
        "seed": study.settings["seed"],
        "claims": {name: calibrations.claim(name, book.crowd) for name in targets},
        "provisional": any(map(book.provisional, targets)),
        "conditions": conditions(book) | {"settled": len(disputes.settlements(study))},
        "agreement": agreement(book.judgments),
    }


def _calibration(book: Casebook, model: StudyModel, target: str, cases: Sequence[Case]) -> tuple[str, Calibration]:
    """Brown's thousands of scores serve for Brown's own answers. Any other text needs the study's items."""
    if target == "original" and model.name != ADAPTER and all(case.item.source == BROWN for case in cases):
        for version in calibrations.versions(book.study):
            if version.source == "brown" and model.uid in version.models:
                return "brown", calibrations.scores(book.study, version, model.uid)
        if weights := lineup.weights_of(model):
            return "brown", reference(weights, book.task).each_blank()
    return "study", casebook.calibrate(cases)


def _evaluate(
    book: Casebook, model: StudyModel, target: str, cases: Sequence[Case], shown: Sequence[Fraction]
) -> Evaluation:
    source, calibration = _calibration(book, model, target, cases)
    tested = casebook.held_out(cases)
    thresholds = {level: calibration.threshold(level) for level in curve_levels(shown)}
    book.measure(model, [([case.item for case in tested], thresholds.values())])
    groups = {"genre": np.array([case.item.genre or case.item.source for case in tested])}
    if book.task.tagged and all(case.item.original for case in tested):
        groups["word class"] = np.array([word_class(case.item.original or "") for case in tested])
    extras = {}
    if target == "acceptable":
        extras = {level: {"accepted_share": casebook.accepted_share(tested, thresholds[level])} for level in shown}
    outcomes = casebook.outcomes(tested, calibration, target)
    sets = {level: casebook.sets(tested, threshold) for level, threshold in thresholds.items()}
    return Evaluation(model.name, model.fingerprint, target, source, calibration, outcomes, sets, groups, extras)


def _growth(book: Casebook, model: StudyModel, target: str, cases: Sequence[Case], level: Fraction) -> dict[str, Any]:
    """Mean set size had only the first n calibration items been judged."""
    used = [case for case in cases if case.item.role == "calibration"]
    tested = casebook.held_out(cases)
    fewest = levels.items_needed(level)
    counts = np.geomspace(fewest, len(used), _GROWTH_POINTS).round().astype(int).tolist() if len(used) >= fewest else []
    thresholds = {count: casebook.calibrate(used[:count]).threshold(level) for count in counts}
    book.measure(model, [([case.item for case in tested], thresholds.values())])
    points = [{"items": count, "mean_size": mean(casebook.sets(tested, q).sizes)} for count, q in thresholds.items()]
    return {"model": model.name, "target": target, "points": points}


def _adapter_verdicts(result: dict[str, Any]) -> list[str]:
    notes = []
    for row in result["differences"]:
        size = row["mean_size"]
        judged = row["target"] != "original" and row["confidence"] == result["main_confidence"]
        if judged and ADAPTER in row["models"] and size and size["interval"]:
            sign = 1 if row["models"][0] == ADAPTER else -1
            low, high = sorted(sign * end for end in size["interval"])
            verdict = "helped" if high < 0 else "did harm" if low > 0 else "made no clear difference"
            other = next(name for name in row["models"] if name != ADAPTER)
            notes.append(
                f"Beside {other}, the adapter {verdict} for {row['target']}: "
                f"mean set size {sign * size['difference']:+.1f} ({low:+.1f} to {high:+.1f})."
            )
    return notes
