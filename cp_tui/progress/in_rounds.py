"""How a study is getting on: progress, pace, agreement, and how far its precision has to go."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from statistics import fmean

from msgspec import UNSET

from cp_tui.conformal.intervals import items_for_precision
from cp_tui.guarantees import ACCEPTABLE
from cp_tui.labelling.status.progress import labelling_status
from cp_tui.progress.results import (
    ActiveCalibration,
    AnnotatorStatus,
    Precision,
    RoundStatus,
    Status,
    TaskStatus,
)
from cp_tui.progress.work_left import WorkLeft
from cp_tui.sets.evaluation import sources
from cp_tui.sets.evaluation.agreement import agreement
from cp_tui.sets.evaluation.caveats import about_left_out
from cp_tui.sets.trial import analysis
from cp_tui.study.answering import notes
from cp_tui.study.judgments import work
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.judgments.work import WorkDone
from cp_tui.study.labelling import corpus
from cp_tui.study.people import names
from cp_tui.study.rounds import calibrations, items, models, reviews, rounds, withdrawals
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.rounds.enough import items_for_a_first_calibration
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import counting
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

# Nobody can read both the sentence and the candidates faster than this.
_GLANCE_SECONDS = 1.0
_SECONDS_PER_TOKEN = 0.06
_SUSPICIOUS_SHARE = 0.25
_SUSPICIOUS_RUN = 15


def status(study: Study, margin: float) -> Status:
    with study.reading():
        tasks = [_task_status(study, task, margin) for task in items.tasks(study)]
        labelling = labelling_status(study) if corpus.find(study) else None
    count, judgments = sum(task.items for task in tasks), sum(task.judgments for task in tasks)
    return Status(count, judgments, str(study.path), tasks, labelling)


def _task_status(study: Study, task: Task, margin: float) -> TaskStatus:
    snapshot = Snapshot.take(study, task)
    by_uid = {item.uid: item for item in snapshot.counted_items}
    checks = {item.uid: item for item in snapshot.items if item.role == "check"}
    by_annotator: dict[str, list[Judgment]] = defaultdict(list)
    failures: dict[str, list[bool]] = defaultdict(list)
    for judgment in chain(snapshot.counted_judgments, *counting(snapshot.apart).values()):
        if judgment.item in checks:
            if judgment.mode.lists_candidates or not judgment.mode.starts_unaided:  # In cloze nobody can fail.
                failures[judgment.annotator].append(_fails(judgment, checks[judgment.item]))
        else:
            by_annotator[judgment.annotator].append(judgment)
    done, own_rounds = work.in_rounds(study, task), rounds.of_task(study, task)
    active = calibrations.active(study, task)
    largest = next(iter(sources.every(snapshot, ACCEPTABLE)), None)
    have = largest.answered_in_all if largest else 0
    needed = items_for_precision(task.confidence, margin)
    given = snapshot.judgments | {uid: each for uid, each in counting(snapshot.apart).items() if uid in by_uid}
    settled = reviews.settled(study, task, given)
    disputed = {uid for uid in given if reviews.reason_to_review(task, by_uid[uid], settled[uid], given[uid])}
    noted = {it for it, left in notes.by_subject(study).items() if it in given and notes.are_unseen(left, settled[it])}
    left, last_seen = WorkLeft(study, task), work.last_seen(study)
    people = [
        AnnotatorStatus(
            name,
            **done.get(name, WorkDone())._asdict(),
            rushing=_rushing(by_annotator[name], by_uid, task),
            checks=len(failures[name]),
            checks_failed=sum(failures[name]),
            last_seen=last_seen.get(name),
            left=left.open_to(name),
            working_now=name in left.working_now,
        )
        for name in sorted({*by_annotator, *failures, *left.working_now})
    ]
    further_people = left.about_further_people(
        {person.name for person in people} - {names.CROWD, *names.excluded(study)}
    )
    return TaskStatus(
        task=task.name,
        items=len(by_uid),
        judgments=sum(each.answered for each in done.values()),
        calibration=ActiveCalibration(active.version, active.target, active.grouped_by or UNSET) if active else None,
        rounds=[_round(study, each, snapshot) for each in own_rounds],
        annotators=people,
        agreement=agreement(snapshot.judgments),
        to_review=len(disputed | noted),
        precision=Precision(
            confidence=float(task.confidence),
            margin=margin,
            calibration_items=have,
            calibration_items_needed=needed,
            more_items=items.needed_for(max(0, needed - have), study.settings.training_share),
            source=largest.source.name if largest else None,
            first_calibration_items_needed=items_for_a_first_calibration(task.confidence),
        ),
        trials=[analysis.progress(snapshot, each) for each in own_rounds if each.trial],
        left_out=snapshot.left_out._asdict(),
        notes=further_people + about_left_out(snapshot.left_out) + _about_withdrawals(study, own_rounds, active),
        answers_left=left.answers,
        minutes_left=left.minutes({person.name: person.median_seconds for person in people}),
    )


def _fails(judgment: Judgment, check: Item) -> bool:
    """Someone who stops at the first candidate that fits need not have reached the right one."""
    stopped_early = judgment.mode.reads_from_the_top and judgment.ticked and check.original not in judgment.rejected
    return check.wrong in judgment.accepted or not (check.original in judgment.accepted or stopped_early)


def _about_withdrawals(study: Study, own_rounds: Sequence[rounds.Round], active: Version | None) -> list[str]:
    """Tells of the task's withdrawn calibrations, but not of those that a later one has replaced."""
    tasks, frozen = {each.task for each in own_rounds}, {each.frozen_calibration for each in own_rounds}
    return [
        withdrawal.message
        for uid, withdrawal in withdrawals.every(study).items()
        if calibrations.get(study, uid).task in tasks
        and (uid in frozen or not active or withdrawal.version > active.version)
    ]


def _round(study: Study, which: rounds.Round, snapshot: Snapshot) -> RoundStatus:
    uids = {item.uid for item in snapshot.counted_items if item.round == which.uid}
    finished, hidden = len(uids - snapshot.unfinished), not which.shows_models
    shown_under = calibrations.uid_for_round(study, which)
    return RoundStatus(
        round=which.number,
        items=len(uids),
        finished=finished,
        frozen_to=which.frozen_to,
        mode=which.mode.value,
        hide_models=hidden,
        locked=which.locked,
        models=[model.name for uid, model in models.every(study, snapshot.task).items() if uid in which.models],
        calibration=calibrations.get(study, shown_under).version if shown_under else None,
    )


def _rushing(given: Sequence[Judgment], by_uid: Mapping[str, Item], task: Task) -> list[str]:
    hurried = [
        each.seconds < _GLANCE_SECONDS + _SECONDS_PER_TOKEN * len(by_uid[each.item].query.tokens)
        for each in given
        if each.seconds is not None and each.answered and not each.edit
    ]
    signs = []
    if hurried and fmean(hurried) > _SUSPICIOUS_SHARE:
        signs.append(f"{fmean(hurried):.0%} of answers came faster than reading")
    run = _longest_run_of_the_same_keys(given)
    if run >= _SUSPICIOUS_RUN and not task.has_one_answer:  # Where one answer fits, the first is nearly always right.
        signs.append(f"the same keys {run} times running")
    return signs


def _longest_run_of_the_same_keys(given: Sequence[Judgment]) -> int:
    on_screen = sorted((j for j in given if j.mode.is_on_screen), key=lambda judgment: judgment.created_at)
    keys = [
        (j.outcome, [n for n, label in enumerate(j.rows) if label in j.ticked], j.typed, [*j.unaided])
        for j in on_screen
    ]
    return max((len(list(run)) for _, run in groupby(keys)), default=0)
