"""The report of `status`."""

from dataclasses import replace

from cp_tui.labelling.status.report import labelling_report
from cp_tui.progress.results import AnnotatorStatus, Precision, RoundStatus, Status, TaskStatus
from cp_tui.render import formatting
from cp_tui.render.report import Report, Section, Table
from cp_tui.sets.comparing.set_tables import aim_of
from cp_tui.sets.trial import tables as trial_tables
from cp_tui.study.storage.file import now
from cp_tui.text.display import counted, duration


def status_report(result: Status) -> Report:
    title = f"{result.study}: {counted(result.items, 'item')}, {counted(result.judgments, 'judgment')}"
    sections = [Section(tables=[_rounds_table(it), *_people(it)], notes=_status_notes(it)) for it in result.tasks]
    if not result.labelling:
        return Report(title=title, sections=sections)
    report = labelling_report(result.labelling)
    if not result.tasks:
        return report
    return replace(report, sections=[*report.sections, Section(heading=title), *sections])


def _people(task: TaskStatus) -> list[Table]:
    people = task.annotators
    if not people:
        return []
    columns = {
        "Annotator": [person.name for person in people],
        "Answered": [f"{person.answered:,}" for person in people],
        "None\nfits": [f"{person.none:,}" for person in people],
        "Skipped": [f"{person.skipped:,}" for person in people],
        "Flagged": [f"{person.flagged:,}" for person in people],
        "Median\ns": [formatting.seconds(person.median_seconds) for person in people],
        "Left": [f"{person.left:,}" for person in people],
        "Seen\n(UTC)": [_last_seen(person) for person in people],
    }
    if any(person.checks for person in people):
        columns["Checks\nfailed"] = [f"{person.checks_failed} of {person.checks}" for person in people]
    return [Table.of_columns("", columns)]


def _last_seen(person: AnnotatorStatus) -> str:
    """The time of day for someone who answered today, and otherwise the date."""
    if person.working_now:
        return "now"
    if not person.last_seen:
        return "-"
    day, _, time = person.last_seen.partition("T")
    return time[:5] if now().startswith(day) else day


def _calibration_cell(task: TaskStatus, shown: RoundStatus) -> str:
    if not shown.calibration:
        return "none"
    if shown.frozen_to:
        cell = f"fixed at number {shown.calibration}"
    elif task.calibration and task.calibration.version == shown.calibration:
        cell = "the latest"
    else:
        cell = f"number {shown.calibration}"
    models_differ = any(each.models != shown.models for each in task.rounds)
    return f"{cell}, for {', '.join(shown.models)}" if models_differ else cell


def _rounds_table(task: TaskStatus) -> Table:
    rows = []
    for each in task.rounds:
        mode = ", ".join([each.mode, *(["hidden"] if each.hide_models else []), *(["locked"] if each.locked else [])])
        rows.append([str(each.round), mode, f"{each.items:,}", f"{each.finished:,}", _calibration_cell(task, each)])
    lead = ""
    active = task.calibration
    if active:
        apart = f", grouped by {active.group}" if active.group else ""
        who = "The screen uses" if all(each.calibration == active.version for each in task.rounds) else "New rounds use"
        lead = f"{who} calibration number {active.version}, whose sets aim at {aim_of(active.target)}{apart}."
    return Table(f"The task {task.task}", ["Round", "Mode", "Items", "Finished", "Calibration"], rows, 2, lead=lead)


def _status_notes(task: TaskStatus) -> list[str]:
    notes = [f"{person.name} may be rushing: {sign}." for person in task.annotators for sign in person.rushing]
    notes += [*_about_the_end(task), *task.notes, *map(trial_tables.about_progress, task.trials)]
    to_review = [f"{counted(task.to_review, 'item')} for `cp-tui review`."] if task.to_review else []
    if task.rounds and len(task.trials) == len(task.rounds):  # A trial's answers enter no calibration.
        return notes + to_review
    notes += [formatting.agreement(task.agreement), *to_review]
    return notes + _about_enough(task.precision)


def _about_the_end(task: TaskStatus) -> list[str]:
    if not task.answers_left:
        return []
    left = f"Left to give: {counted(task.answers_left, 'answer')}."
    if task.minutes_left is None:
        return [left]
    return [f"{left} Those who are working now will take about {duration(task.minutes_left)} at their present paces."]


def _about_enough(precision: Precision) -> list[str]:
    have = precision.calibration_items

    def standing(needed: int) -> str:
        return f"{needed:,} answered items ({f'{needed - have:,} more' if have < needed else 'reached'})"

    level, points = formatting.level(precision.confidence), f"{precision.margin * 100:.3g} points"
    notes = [
        f"Answered items that can calibrate: {have:,}, from {precision.source or 'any source'}.",
        f"Enough for a first calibration: {standing(precision.first_calibration_items_needed)}.",
        f"Enough to hold {level} coverage within {points}, nine times in ten: "
        f"{standing(precision.calibration_items_needed)}.",
    ]
    if precision.more_items > precision.calibration_items_needed - have > 0:
        notes.append(f"Since some are set aside for training, that takes about {precision.more_items:,} more.")
    return notes
