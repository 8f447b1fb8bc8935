"""`status` and `calibrations`: how a study is getting on, and what it has stored."""

from cp_tui.notices import say
from cp_tui.progress import in_rounds
from cp_tui.progress.results import Status
from cp_tui.requests import StudyRequest, back_up_first
from cp_tui.sets.recalibrating.results import CalibrationListing, Listed
from cp_tui.study.rounds import calibrations, models, rounds, withdrawals
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.storage.file import Study
from cp_tui.tasks import task_named


def status(request: StudyRequest, margin: float) -> Status:
    """`margin` is the wanted precision of coverage, in points."""
    with request.open() as study:
        return in_rounds.status(study, margin / 100)


def listing(request: StudyRequest, use: int | None = None, undo: int | None = None) -> CalibrationListing:
    """Lists the stored calibrations, after undoing the version `undo` and switching to `use`, where those are given."""
    with request.open() as study:
        if use or undo:
            back_up_first(study)
        if undo:
            _undo(study, calibrations.numbered(study, undo))
        if use:
            calibrations.activate(study, calibrations.numbered(study, use))
        with study.reading():
            return CalibrationListing([_listed(study, version) for version in calibrations.versions(study)])


def _undo(study: Study, version: Version) -> None:
    task = task_named(version.task)
    calibrations.undo(study, version)
    in_use = calibrations.active(study, task)
    assert in_use
    say(f"Undone: calibration {version.version}. Calibration {in_use.version} is in use.")
    for each in rounds.of_task(study, task):
        if calibrations.uid_for_round(study, each) == version.uid:
            why = "it is frozen" if each.frozen_calibration else "no other has its models"
            say(f"Round {each.number} keeps calibration {version.version}, since {why}.")


def _listed(study: Study, version: Version) -> Listed:
    task = task_named(version.task)
    known = models.every(study, task)
    withdrawal = withdrawals.of(study, version.uid)
    return Listed(
        version=version.version,
        task=version.task,
        target=version.target,
        source=version.source,
        created_at=version.created_at,
        provisional=version.provisional,
        active=version.uid == calibrations.active_uid(study, task),
        items=max((stored.items for stored in version.models.values()), default=0),
        models={known[uid].name: known[uid].fingerprint for uid in version.models},
        calibrated_on=version.basis.source.name if version.basis.source else None,
        group=version.grouped_by or None,
        withdrawn=withdrawal.message if withdrawal else None,
    )
