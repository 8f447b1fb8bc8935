"""Each command's result, for a terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from cp_tui.evaluation.results.calibrations import HeldOut, Listing, Recalibration
from cp_tui.evaluation.results.comparison import Comparison, StudyComparison
from cp_tui.evaluation.results.filling import Filled
from cp_tui.evaluation.results.status import AnnotatorStatus, Status, TaskStatus
from cp_tui.reports import comparison_tables, formats
from cp_tui.reports.console import print_line, print_notes, print_table
from cp_tui.reports.formats import Table
from cp_tui.tasks import Task
from cp_tui.text.display import counted, model_title, printable


def print_comparison(result: Comparison, details: bool) -> None:
    from cp_tui.reports.console_plots import print_plots

    for table in comparison_tables.main_tables(result, list(result.claims)):
        print_table(table)
    print_plots(result)
    if details:
        for table in comparison_tables.further_tables(result):
            print_table(table)
    notes = ["Brackets hold 95% intervals. The ceiling is the most that any finite set can cover."]
    if any(comparison_tables.accepted_share(row) is not None for row in result.rows):
        notes.append("Accepted is the share of the shown set members that people accepted.")
    notes += result.notes
    if isinstance(result, StudyComparison) and result.agreement:
        notes.append(formats.agreement(result.agreement))
    print_notes(notes)


def _held_out_cells(figures: HeldOut) -> list[str]:
    finite = figures.threshold is not None
    return [
        f"{figures.threshold:.2f}" if finite else "inf",
        formats.size(figures.mean_size) if finite else "everything",
        formats.median_size(figures),
        formats.coverage(figures),
        formats.share(figures.accepted_share, 0),
    ]


def _recalibration_table(result: Recalibration) -> Table:
    rows = []
    for change in result.rows:
        start = [formats.level(change.confidence), model_title(change.model)]
        if change.before:
            rows.append([*start, "before", *_held_out_cells(change.before)])
            start = ["", ""]
        rows.append([*start, "after", *_held_out_cells(change.after)])
    header = ["Level", "Model", "", "Threshold", "Mean size", "Median", "Coverage %", "Acc. %"]
    if all(row[-1] == "-" for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    title = (
        f"{result.task}, for {result.claim}: {counted(result.calibration_items, 'calibration item')}, "
        f"{result.test_items:,} held out"
    )
    return Table(title, header, rows, text_columns=3)


def print_recalibration(result: Recalibration) -> None:
    table = _recalibration_table(result)
    print_table(table)
    before = result.before
    origin = f"Before is calibration {before.version} ({before.target}, from {before.source}). " if before else ""
    notes = [f"{origin}Sizes and coverage are of the held-out items, with 95% intervals."]
    if "Acc. %" in table.header:
        notes.append("Acc. is the share of the shown set members that people accepted.")
    ceilings = {model_title(row.model): row.ceiling for row in result.rows if row.ceiling and row.ceiling < 1}
    notes += [f"No finite set of {name} can cover more than {ceiling:.1%}." for name, ceiling in ceilings.items()]
    print_notes(notes + result.notes)
    print_line()
    stored = f"Stored as calibration {result.version}, which the screen now uses except in frozen rounds."
    print_line(stored if result.version else "Nothing was stored.", "bold")


def print_calibrations(result: Listing) -> None:
    rows = [
        [
            f"{row.version} *" if row.active else str(row.version),
            row.task,
            row.target,
            f"{row.source}, provisional" if row.provisional else row.source,
            row.created_at[:16].replace("T", " "),
            f"{row.items:,}",
        ]
        for row in result.calibrations
    ]
    print_table(Table("", ["Version", "Task", "Target", "From", "Made (UTC)", "Items"], rows, text_columns=5))
    print_notes(["* is in use. Switch with `cp-tui calibrations --use VERSION`."])


def print_status(result: Status) -> None:
    print_line(f"{result.study}: {counted(result.items, 'item')}, {counted(result.judgments, 'judgment')}", "bold")
    for task in result.tasks:
        print_table(_rounds_table(task))
        if task.annotators:
            header = ["Annotator", "Answered", "None fits", "Skipped", "Flagged", "Median s"]
            print_table(Table("", header, [_annotator_cells(person) for person in task.annotators]))
        print_notes(_status_notes(task))


def _rounds_table(task: TaskStatus) -> Table:
    rows = [
        [
            str(each.round),
            f"{each.items:,}",
            f"{each.finished:,}",
            f"frozen to {each.frozen_to}" if each.frozen_to else "the latest",
        ]
        for each in task.rounds
    ]
    active = task.calibration
    title = f"{task.task}, under calibration {active.version} ({active.target})" if active else task.task
    return Table(title, ["Round", "Items", "Finished", "Calibration"], rows)


def _annotator_cells(person: AnnotatorStatus) -> list[str]:
    counts = (person.answered, person.none, person.skipped, person.flagged)
    pace = "-" if person.median_seconds is None else f"{person.median_seconds:.1f}"
    return [person.name, *(f"{count:,}" for count in counts), pace]


def _status_notes(task: TaskStatus) -> list[str]:
    notes = [f"{person.name} may be rushing: {sign}." for person in task.annotators for sign in person.rushing]
    notes.append(formats.agreement(task.agreement))
    if task.to_review:
        notes.append(f"{counted(task.to_review, 'item')} for `cp-tui review`.")
    precision = task.precision
    more = f"about {precision.more_items:,} more items to judge" if precision.more_items else "which is enough"
    notes.append(
        f"To hold {formats.level(precision.confidence)} coverage within {precision.margin * 100:.3g} "
        f"points nine times in ten takes {precision.calibration_items_needed:,} calibration items. "
        f"The study has {precision.calibration_items:,}, {more}."
    )
    return notes


def print_filled(result: Filled, task: Task, top: int) -> None:
    print_line(result.text, "bold")
    for number, blank in enumerate(result.blanks, start=1):
        caution = "" if blank.guaranteed else " (no guarantee: not calibrated for this many blanks in a sentence)"
        print_line(f"  {blank.word or f'Blank {number}'}{caution}")
        for name, found in blank.sets.items():
            labels = [member.label for member in found.labels]
            size = "everything" if found.size is None else counted(found.size, task.labels.noun)
            rest = f", and {len(labels) - top:,} more (--top 0 lists all)" if 0 < top < len(labels) else ""
            members = found.reason or ", ".join(labels[: top or None]) + rest
            text = Text.assemble((f"{model_title(name)}, {size}: ", "bold"), printable(members))
            Console().print(Padding(text, (0, 0, 0, 4), expand=False))
    print_line()
