"""Turning judgments into a new calibration, and showing what that changed."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.errors import CpTuiError
from cp_tui.evaluation import study_cases
from cp_tui.evaluation.caveats import caveats
from cp_tui.evaluation.criteria import mean, set_figures
from cp_tui.evaluation.evaluator import Evaluation, evaluate
from cp_tui.evaluation.results.calibrations import Change, Earlier, HeldOut, Recalibration
from cp_tui.evaluation.study_cases import StudyCase
from cp_tui.guarantees import Guarantee
from cp_tui.predictors.catalog import Catalog
from cp_tui.study import calibrations, items
from cp_tui.study.calibrations import FROM_STUDY, Version
from cp_tui.study.file import Study
from cp_tui.study.snapshot import Snapshot
from cp_tui.tasks import Task
from cp_tui.text.display import counted
from cp_tui.workflows import scoring


def recalibrate(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    guarantee: Guarantee,
    wanted: Sequence[Fraction] = (),
    store: bool = True,
    since_corpus: bool = False,
) -> Recalibration:
    task = snapshot.task
    _require_enough(study, snapshot, guarantee, min(wanted, default=task.confidence))
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    before = _earlier_version(study, task, since_corpus)
    unseen = [item for item in snapshot.items if item.uid in snapshot.unfinished or item.role == "practice"]
    fitted, rows, reasons = {}, [], []
    for model in snapshot.models:
        cases = study_cases.cases(snapshot, model, guarantee)
        tested = study_cases.held_out(cases)
        fitted[model.uid] = new = study_cases.calibrate(cases)
        old = None
        if before and model.uid in before.models:
            old = Calibration(*calibrations.weighted_scores(study, before, model.uid))
        # The table needs exact sizes at its levels, and the screen at every level.
        printed = [calibration.threshold(level) for calibration in filter(None, (new, old)) for level in shown]
        for_table = [case.item for case in tested], printed
        for_screen = unseen if store and model.on_screen else [], new.grid().values()
        scoring.measure_sizes(study, catalog, snapshot, model, for_table, for_screen)
        rows += _changes(model.name, tested, old, new, shown)
        reasons += [f"{model.name}: {why}." for level in shown if (why := new.why_everything(level))]
    provisional = guarantee.is_provisional(snapshot)
    crowd = snapshot.has_crowd and bool(guarantee.holds_for_a_crowd)
    version = calibrations.store(study, task, guarantee.name, FROM_STUDY, fitted, provisional, crowd) if store else None
    return Recalibration(
        task=task.name,
        target=guarantee.name,
        claim=guarantee.claim(crowd),
        version=version.version if version else None,
        before=Earlier(before.version, before.target, before.source) if before else None,
        provisional=provisional,
        calibration_items=study_cases.count(snapshot, guarantee, "calibration"),
        test_items=study_cases.count(snapshot, guarantee, "test"),
        rows=rows,
        notes=reasons + caveats(snapshot, [guarantee]),
    )


def _earlier_version(study: Study, task: Task, since_corpus: bool) -> Version | None:
    if since_corpus:
        for version in reversed(calibrations.versions(study)):
            if version.task == task.name and not version.from_study:
                return version
    return calibrations.active(study, task)


def _require_enough(study: Study, snapshot: Snapshot, guarantee: Guarantee, level: Fraction) -> None:
    have, need = study_cases.count(snapshot, guarantee, "calibration"), levels.items_needed(level)
    if have < need:
        about = items.needed_for(need - have, study.settings.training_share)
        raise CpTuiError(
            f"Too few judgments: a {levels.percent(level)} set for {guarantee.name} needs "
            f"{counted(need, 'calibration item')} and the study has {have}. That is {need - have} more, "
            f"or about {about} more judged items, since the others are held out.",
            guarantee.how_to_get_more,
        )


def _changes(
    name: str, tested: Sequence[StudyCase], old: Calibration | None, new: Calibration, shown: Sequence[Fraction]
) -> list[Change]:
    after = evaluate(tested, new, shown)
    before = evaluate(tested, old, shown) if old else None
    return [
        Change(
            model=name,
            confidence=float(level),
            ceiling=mean(after.outcomes.reachable),
            before=_held_out(before, old, level) if before and old else None,
            after=_held_out(after, new, level),
        )
        for level in shown
    ]


def _held_out(evaluation: Evaluation, calibration: Calibration, level: Fraction) -> HeldOut:
    sets = evaluation.sets[level]
    figures = set_figures(sets, evaluation.outcomes.sentences, calibration.threshold(level))
    return HeldOut(**asdict(figures), accepted_share=sets.accepted_share)
