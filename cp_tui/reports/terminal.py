"""Each command's result, for a terminal."""

from cp_tui.evaluation.results.calibrations import CalibrationListing, HeldOut, Listed, Recalibration
from cp_tui.evaluation.results.comparison import Comparison, StudyComparison
from cp_tui.evaluation.results.figures import BY_ANNOTATOR, TopK
from cp_tui.evaluation.results.status import AnnotatorStatus, RoundStatus, Status, TaskStatus
from cp_tui.guarantees import GUARANTEES, guarantee_named
from cp_tui.reports import comparison_tables, corpus_status, formatting, set_tables, summary, trial_tables
from cp_tui.reports.console import print_line, print_notes, print_table
from cp_tui.reports.formatting import Table
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.text.display import counted, model_title


def print_comparison(result: Comparison, details: bool, every_level: bool) -> None:
    print_line(f"{formatting.level(result.main_confidence)} sets for {result.task}", "bold")
    print_notes(summary.of_comparison(result), spaced=False)
    if details:
        _print_details(result)
    else:
        for target in result.claims:
            _print_briefly(result, target, every_level)
        first_judged = next((row.target for row in result.groups if row.by == BY_ANNOTATOR), "")
        _print_tables(set_tables.groups(result.groups, result.small_groups, first_judged, only=BY_ANNOTATOR))
    notes = [*comparison_tables.keys(result), *result.notes] if details else [set_tables.KEY, *result.notes]
    if isinstance(result, StudyComparison) and result.agreement:
        notes.append(formatting.agreement(result.agreement))
    print_notes(notes if details else [*notes, "--details or --html adds plots, examples, differences and groups."])
    for trial in trial_tables.trials_in(result):
        _print_tables(trial_tables.tables(trial))
        print_notes([trial.methods if trial.annotators else "The trial has no judgments yet."])


def _print_tables(tables: list[Table]) -> None:
    for table in tables:
        print_table(table)


def _print_briefly(result: Comparison, target: str, every_level: bool) -> None:
    print_table(comparison_tables.sets(result, target, every_level))
    if not guarantee_named(target).from_ticks:
        rows = comparison_tables.at_main_level(result, target)
        print_line(f"Accuracy %: {', '.join(f'{model_title(r.model)} {comparison_tables.accuracy(r)}' for r in rows)}.")


def _print_details(result: Comparison) -> None:
    from cp_tui.reports.console_plots import print_plots

    for target in result.claims:
        _print_tables(comparison_tables.main_tables(result, target))
    print_plots(result)
    _print_tables(comparison_tables.further_tables(result))


def _held_out_cells(figures: HeldOut) -> list[str]:
    return [
        "everything" if figures.everything else formatting.size(figures.mean_size),
        formatting.median_size(figures),
        formatting.coverage(figures),
        formatting.easy_and_hard(figures),
        formatting.bounds(figures.accepted_bounds, briefly=True),
    ]


def _list_cells(top_k: TopK) -> list[str]:
    coverage = formatting.share_with_interval(top_k.coverage, top_k.coverage_interval) if top_k.k is not None else "-"
    return [formatting.list_length(top_k), "", coverage, formatting.easy_and_hard(top_k), "-"]


def _recalibration_table(result: Recalibration) -> Table:
    rows = []
    for change in result.rows:
        own = [["before", *_held_out_cells(change.before)]] if change.before else []
        own.append(["after", *_held_out_cells(change.after)])
        if change.after.top_k:
            own.append(["top k", *_list_cells(change.after.top_k)])
        rows.append([formatting.level(change.confidence), model_title(change.model), *own[0]])
        rows += [["", "", *cells] for cells in own[1:]]
    header = ["Level", "Model", "", "Mean\nsize", "Median", "Covered %", "Easy/\nhard", "Accepted %\n(judged)"]
    if all(row[-1] == "-" for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    title = (
        f"{result.task}, {result.target}, on {result.source}: "
        f"{counted(result.calibration_items, 'calibration item')}, {result.test_items:,} held out"
    )
    remarks = set_tables.remarks(result.target, [(row.model, row.confidence, row.after) for row in result.rows])
    return Table(title, header, rows, text_columns=3, remarks=remarks)


def print_recalibration(result: Recalibration) -> None:
    print_line(result.promise, "bold")
    print_notes(summary.of_recalibration(result), spaced=False)
    _print_tables([_recalibration_table(result), *set_tables.groups(result.groups, result.small_groups, result.target)])
    notes = [set_tables.KEY]
    if before := result.before:
        notes.append(
            f"The rows marked before use calibration number {before.version}, which was made from "
            f"{'the study' if before.source == FROM_STUDY else before.source.capitalize()} for {_aim(before.target)}"
            f"{f', by {before.group}' if before.group else ''}. They test the same claim on the same items."
        )
    if any(row.after.accepted_bounds or (row.before and row.before.accepted_bounds) for row in result.rows):
        notes.append(set_tables.ACCEPTED_KEY)
    ceilings = {model_title(row.model): row.ceiling for row in result.rows if row.ceiling and row.ceiling < 1}
    notes += [f"No finite set of {name} can cover more than {ceiling:.1%}." for name, ceiling in ceilings.items()]
    print_notes(notes + result.notes)
    print_line()
    stored = f"Stored as calibration {result.version}, which the screen now uses except in frozen rounds."
    print_line(stored if result.version else "Nothing was stored.", "bold")


def _origin(row: Listed) -> str:
    origin = f"{row.source}: {row.calibrated_on or 'pooled'}" if row.source == FROM_STUDY else row.source
    parts = [origin]
    if row.group:
        parts.append(f"by {row.group}")
    if row.withdrawn:
        parts.append("withdrawn")
    elif row.provisional:
        parts.append("provisional")
    return ", ".join(parts)


def print_calibrations(result: CalibrationListing) -> None:
    rows = result.calibrations
    columns = {
        "Version": [f"{row.version} *" if row.active else str(row.version) for row in rows],
        "Task": [row.task for row in rows],
        "Target": [row.target for row in rows],
        "From": [_origin(row) for row in rows],
        "Made (UTC)": [row.created_at[:16].replace("T", " ") for row in rows],
        "Items": [f"{row.items:,}" for row in rows],
    }
    print_table(Table.of_columns("", columns, text_columns=5))
    withdrawn = [row.withdrawn for row in rows if row.withdrawn]
    print_notes(["* is in use. Switch with `cp-tui calibrations --use VERSION`.", *withdrawn])


def print_status(result: Status) -> None:
    if result.labelling:
        corpus_status.print_status(result.labelling)
        if not result.tasks:
            return
        print_line()
    print_line(f"{result.study}: {counted(result.items, 'item')}, {counted(result.judgments, 'judgment')}", "bold")
    for task in result.tasks:
        print_table(_rounds_table(task))
        if task.annotators:
            header = ["Annotator", "Answered", "None fits", "Skipped", "Flagged", "Median s", "Checks failed"]
            columns = len(header) if any(person.checks for person in task.annotators) else -1
            print_table(Table("", header[:columns], [_annotator_cells(person)[:columns] for person in task.annotators]))
        print_notes(_status_notes(task))


def _aim(target: str) -> str:
    return f"{GUARANTEES[target].briefly} (--target {target})" if target in GUARANTEES else f"the target {target}"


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
    if active := task.calibration:
        apart = f", grouped by {active.group}" if active.group else ""
        who = "The screen uses" if all(each.calibration == active.version for each in task.rounds) else "New rounds use"
        lead = f"{who} calibration number {active.version}, whose sets aim at {_aim(active.target)}{apart}."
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
