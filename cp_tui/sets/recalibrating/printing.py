"""What `recalibrate` and `calibrations` print."""

from cp_tui.figures import TopK
from cp_tui.render import formatting
from cp_tui.render.console import print_line, print_notes, print_table, print_tables
from cp_tui.render.formatting import Table
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.set_tables import aim_of
from cp_tui.sets.comparing.summary import coverage_in_words, size_in_words
from cp_tui.sets.recalibrating.results import CalibrationListing, HeldOut, Listed, Recalibration
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.text.display import counted, model_title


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
    print_notes(_summary(result), spaced=False)
    print_tables([_recalibration_table(result), *set_tables.groups(result.groups, result.small_groups, result.target)])
    notes = [set_tables.KEY]
    if before := result.before:
        notes.append(
            f"The rows marked before use calibration number {before.version}, which was made from "
            f"{'the study' if before.source == FROM_STUDY else before.source.capitalize()} for {aim_of(before.target)}"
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


def _summary(result: Recalibration) -> list[str]:
    lines = []
    for row in result.rows:
        if row.confidence == result.main_confidence and row.after.coverage is not None:
            was = ""
            if row.before and result.before:
                under = "" if result.before.target == result.target else f" for the target {result.before.target}"
                was = f", and was {size_in_words(row.before, result.task)}{under} ({coverage_in_words(row.before)})"
            now = f"{size_in_words(row.after, result.task)} ({coverage_in_words(row.after)})"
            lines.append(f"{model_title(row.model)}'s mean set is {now}{was}.")
    return lines
