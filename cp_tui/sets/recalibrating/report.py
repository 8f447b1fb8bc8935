"""The reports of `recalibrate` and `calibrations`."""

from cp_tui.figures import TopK
from cp_tui.render import formatting
from cp_tui.render.report import Paragraph, Report, Section, Table
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.set_tables import aim_of, coverage_in_words, size_in_words
from cp_tui.sets.recalibrating.results import CalibrationListing, Earlier, HeldOut, Listed, Recalibration
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.text.display import counted, model_title


def recalibration_report(result: Recalibration) -> Report:
    tables = [_recalibration_table(result), *set_tables.groups(result.groups, result.small_groups, result.target)]
    if result.version:
        ending = f"Stored as calibration {result.version}, which the screen now uses except in frozen rounds."
    else:
        ending = "Nothing was stored."
    return Report(
        title=result.promise,
        verdict=_verdict(result),
        sections=[
            Section(tables=tables, notes=_notes(result)),
            Section(paragraphs=[Paragraph(ending, stressed=True)]),
        ],
    )


def _verdict(result: Recalibration) -> list[str]:
    sentences = []
    for row in result.rows:
        if row.confidence == result.main_confidence and row.after.coverage is not None:
            was = ""
            if row.before and result.before:
                under = "" if result.before.target == result.target else f" for the target {result.before.target}"
                was = f", and was {size_in_words(row.before, result.task)}{under} ({coverage_in_words(row.before)})"
            now = f"{size_in_words(row.after, result.task)} ({coverage_in_words(row.after)})"
            sentences.append(f"{model_title(row.model)}'s mean set is {now}{was}.")
    return sentences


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
        f"{counted(result.split_calibration_items, 'calibration item')}, {result.test_items:,} held out"
    )
    remarks = set_tables.remarks(result.target, [(row.model, row.confidence, row.after) for row in result.rows])
    return Table(title, header, rows, text_columns=3, remarks=remarks)


def _notes(result: Recalibration) -> list[str]:
    notes = [set_tables.KEY]
    if result.before:
        notes.append(_about_the_earlier_calibration(result.before))
    if any(row.after.accepted_bounds or (row.before and row.before.accepted_bounds) for row in result.rows):
        notes.append(set_tables.ACCEPTED_KEY)
    ceilings = {model_title(row.model): row.ceiling for row in result.rows if row.ceiling and row.ceiling < 1}
    notes += [f"No finite set of {name} can cover more than {ceiling:.1%}." for name, ceiling in ceilings.items()]
    return notes + result.notes


def _about_the_earlier_calibration(before: Earlier) -> str:
    source = "the study" if before.source == FROM_STUDY else before.source.capitalize()
    grouping = f", by {before.group}" if before.group else ""
    return (
        f"The rows marked before use calibration number {before.version}, which was made from {source} "
        f"for {aim_of(before.target)}{grouping}. They test the same claim on the same items."
    )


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


def calibrations_report(result: CalibrationListing) -> Report:
    rows = result.calibrations
    columns = {
        "Version": [f"{row.version} *" if row.active else str(row.version) for row in rows],
        "Task": [row.task for row in rows],
        "Target": [row.target for row in rows],
        "From": [_origin(row) for row in rows],
        "Made (UTC)": [row.created_at[:16].replace("T", " ") for row in rows],
        "Items": [f"{row.items:,}" for row in rows],
    }
    withdrawn = [row.withdrawn for row in rows if row.withdrawn]
    notes = ["* is in use. Switch with `cp-tui calibrations --use VERSION`.", *withdrawn]
    return Report(sections=[Section(tables=[Table.of_columns("", columns, text_columns=5)], notes=notes)])
