"""The report of `status`."""

from dataclasses import replace

from cp_tui.labelling.status.report import labelling_report
from cp_tui.progress.results import AnnotatorStatus, RoundStatus, Status, TaskStatus
from cp_tui.render import formatting
from cp_tui.render.report import Report, Section, Table
from cp_tui.sets.comparing.set_tables import aim_of
from cp_tui.sets.trial import tables as trial_tables
from cp_tui.text.display import counted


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
    header = ["Annotator", "Answered", "None fits", "Skipped", "Flagged", "Median s", "Checks failed"]
    columns = len(header) if any(person.checks for person in task.annotators) else -1
    rows = [_annotator_cells(person)[:columns] for person in task.annotators]
    return [Table("", header[:columns], rows)] if rows else []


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


def _annotator_cells(person: AnnotatorStatus) -> list[str]:
    counts = (person.answered, person.none, person.skipped, person.flagged)
    pace = formatting.seconds(person.median_seconds)
    return [person.name, *(f"{count:,}" for count in counts), pace, f"{person.checks_failed} of {person.checks}"]


def _status_notes(task: TaskStatus) -> list[str]:
    notes = [f"{person.name} may be rushing: {sign}." for person in task.annotators for sign in person.rushing]
    notes += [*task.notes, *map(trial_tables.about_progress, task.trials)]
    to_review = [f"{counted(task.to_review, 'item')} for `cp-tui review`."] if task.to_review else []
    if task.rounds and len(task.trials) == len(task.rounds):  # A trial's answers enter no calibration.
        return notes + to_review
    notes += [formatting.agreement(task.agreement), *to_review]
    precision = task.precision
    more = f"about {precision.more_items:,} more items to judge" if precision.more_items else "which is enough"
    notes.append(
        f"To hold {formatting.level(precision.confidence)} coverage within {precision.margin * 100:.3g} "
        f"points nine times in ten takes {precision.calibration_items_needed:,} answered calibration items of one "
        f"source. The study has {precision.calibration_items:,} from {precision.source or 'any'}, {more}."
    )
    return notes
