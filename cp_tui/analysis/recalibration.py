"""Turning judgments into a new calibration, and showing what that changed."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from cp_tui import levels
from cp_tui.analysis import casebook
from cp_tui.analysis.casebook import Case, Casebook
from cp_tui.analysis.caveats import caveats
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.criteria import Outcomes, set_criteria
from cp_tui.errors import CpTuiError
from cp_tui.study import calibrations
from cp_tui.study.calibrations import Version
from cp_tui.study.predictions import StudyModel
from cp_tui.text.display import counted

_HOW_TO_GET_MORE = {
    "original": "Only items with a known answer count; `cp-tui prepare` adds some.",
    "acceptable": "`cp-tui annotate` collects them.",
    "annotator": "Only answers given unaided count: use `cp-tui annotate --mode blind`, or `cp-tui import`.",
}


def recalibrate(
    book: Casebook, target: str, wanted: Sequence[Fraction] = (), store: bool = True, since_brown: bool = False
) -> dict[str, Any]:
    study, task = book.study, book.task
    _require_enough(book, target, min(wanted, default=task.confidence))
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    brown = [
        version for version in calibrations.versions(study) if (version.task, version.source) == (task.name, "brown")
    ]
    before = brown[-1] if since_brown and brown else calibrations.active(study, task)
    fitted, rows, reasons = {}, [], []
    for model in book.models:
        cases = book.cases(model, target)
        fitted[model.uid] = new = casebook.calibrate(cases)
        old = calibrations.scores(study, before, model.uid) if before and model.uid in before.models else None
        tested = casebook.held_out(cases)
        _measure(book, model, tested, [new, *filter(None, [old])], shown, for_screen=store)
        rows += _rows(model.name, tested, target, old, new, shown)
        reasons += [f"{model.name}: {why}." for level in shown if (why := new.why_everything(level))]
    provisional, crowd = book.provisional(target), book.crowd and target == "acceptable"
    version = calibrations.store(study, task, target, "study", fitted, provisional, crowd) if store else None
    return {
        "task": task.name,
        "target": target,
        "claim": calibrations.claim(target, crowd),
        "version": version.version if version else None,
        "before": _describe(before),
        "provisional": provisional,
        "calibration_items": book.count(target, "calibration"),
        "test_items": book.count(target, "test"),
        "rows": rows,
        "notes": reasons + caveats(book, [target]),
    }


def _describe(version: Version | None) -> dict[str, Any] | None:
    return {"version": version.version, "target": version.target, "source": version.source} if version else None


def _require_enough(book: Casebook, target: str, level: Fraction) -> None:
    have, need = book.count(target, "calibration"), levels.items_needed(level)
    if have < need:
        about = math.ceil((need - have) * 2 / (1 - book.study.settings["training_share"]))
        raise CpTuiError(
            f"Too few judgments: a {levels.percent(level)} set for {target} needs {counted(need, 'calibration item')} "
            f"and the study has {have}. That is {need - have} more, or about {about} more judged items, "
            f"since the others are held out. {_HOW_TO_GET_MORE[target]}"
        )


def _measure(
    book: Casebook,
    model: StudyModel,
    tested: Sequence[Case],
    compared: Sequence[Calibration],
    shown: Sequence[Fraction],
    for_screen: bool,
) -> None:
    """Exact sizes for the table, and at every level for the items that annotators have yet to see."""
    printed = [calibration.threshold(level) for calibration in compared for level in shown]
    waiting = [item for item in book.items if item.uid in book.unfinished or item.role == "practice"]
    grid = list(calibrations.grid(compared[0]).values())
    book.measure(
        model,
        [([c.item for c in tested], printed), (waiting if for_screen and model.on_screen else [], grid)],
    )


def _rows(
    name: str,
    tested: Sequence[Case],
    target: str,
    old: Calibration | None,
    new: Calibration,
    shown: Sequence[Fraction],
) -> list[dict[str, Any]]:
    outcomes = casebook.outcomes(tested, new, target)
    return [
        {
            "model": name,
            "confidence": float(level),
            "ceiling": float(outcomes.reachable.mean()) if tested else None,
            "before": figures(tested, outcomes, old.threshold(level), target) if old else None,
            "after": figures(tested, outcomes, new.threshold(level), target),
        }
        for level in shown
    ]


def figures(tested: Sequence[Case], outcomes: Outcomes, threshold: float, target: str) -> dict[str, Any]:
    return {
        "threshold": threshold if math.isfinite(threshold) else None,
        **set_criteria(outcomes, casebook.sets(tested, threshold)),
        "accepted_share": casebook.accepted_share(tested, threshold) if target == "acceptable" else None,
    }
