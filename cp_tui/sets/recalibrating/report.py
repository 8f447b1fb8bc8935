"""The reports of `recalibrate` and `calibrations`."""

from cp_tui.figures import TopK
from cp_tui.guarantees import GUARANTEES, ORIGINAL, guarantee_named
from cp_tui.render import formatting
from cp_tui.render.report import Paragraph, Report, Section, Table, Visibility
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.set_tables import aim_of, size_in_words
from cp_tui.sets.recalibrating.results import (
    CalibrationChange,
    CalibrationListing,
    Earlier,
    HeldOut,
    Listed,
    Recalibration,
)
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.tasks import task_named
from cp_tui.text.display import counted, model_title

_BRIEF_KEY = "Typical: the median. Covered: sets that keep the new promise (95% interval)."


def recalibration_report(result: Recalibration, every_level: bool = False) -> Report:
    """In brief it has only the main confidence level, unless `every_level` is set."""
    main = [row for row in result.rows if row.confidence == result.main_confidence]
    tables = [_recalibration_table(result), *set_tables.groups(result.groups, result.small_groups, result.target)]
    return Report(
        verdict=[_about_sizes(result, main), _about_the_promise(result)],
        sections=[
            _in_brief(result, result.rows if every_level else main),
            Section(tables=tables, notes=_notes(result), shown=Visibility.IN_DETAIL),
            Section(paragraphs=[Paragraph(_ending(result), stressed=True)]),
        ],
    )


def _ending(result: Recalibration) -> str:
    if not result.version:
        return "Nothing was stored."
    return f"Stored as calibration {result.version}, which the screen now uses except in frozen rounds."


def _about_sizes(result: Recalibration, rows: list[CalibrationChange]) -> str:
    rows = [row for row in rows if row.before] or rows  # A model that is new to the study has no "before".
    kind, sizes = set_tables.telling_sizes([each for row in rows for each in (row.before or row.after, row.after)])
    if all(size is None for size in sizes):
        return "No held-out item shows how large the sets are."
    changes = list(zip(sizes[::2], sizes[1::2], strict=True))
    has_changed = any(was != now for was, now in changes)
    parts: list[str] = []
    for row, (was, now) in zip(rows, changes, strict=True):
        task = "" if parts else result.task  # The first size alone says what is counted.
        if has_changed:
            change = f"from {size_in_words(was, kind, task)} to {size_in_words(now, kind)}"
        else:
            change = size_in_words(now, kind, task)
        parts.append(f"{change} for {model_title(row.model)}")
    *earlier, last = parts
    listed = f"{', '.join(earlier)}, and {last}" if earlier else last
    items = counted(
        result.calibration_items, "judged item" if guarantee_named(result.target).from_judgments else "item"
    )
    verb = "still has" if rows[0].before else "has"
    if has_changed:
        verb = _verb(changes)
    return f"In a test on {result.test_items:,} of the {items}, the {kind} set {verb} {listed}."


def _verb(changes: list[tuple[float | None, float | None]]) -> str:
    known = [(was, now) for was, now in changes if was is not None and now is not None]
    if len(known) == len(changes):
        if all(now < was for was, now in known):
            return "shrinks"
        if all(now > was for was, now in known):
            return "grows"
    return "goes"


def _about_the_promise(result: Recalibration) -> str:
    before, promise = result.before, result.promise[0].lower() + result.promise[1:]
    if not before:
        return f"The promise is that {promise}"
    if before.target == result.target:
        return f"The {'target' if before.group != result.group else 'promise'} is the same: {promise}"
    task = task_named(result.task)
    if before.target == ORIGINAL.name and task.scope.hidden:
        aim = f"the original {task.labels.noun}"
    else:
        aim = GUARANTEES[before.target].briefly if before.target in GUARANTEES else before.target
    return f"The promise changed, not the models. Sets were sized for {aim}; now {promise}"


def _in_brief(result: Recalibration, changes: list[CalibrationChange]) -> Section:
    has_levels = len({change.confidence for change in changes}) > 1
    rows = []
    for change in changes:
        level = f" {formatting.level(change.confidence)}" if has_levels else ""
        name = model_title(change.model) + level
        if change.before:
            rows.append([name, "before", *set_tables.brief_cells(change.before)])
        rows.append(["" if change.before else name, "after", *set_tables.brief_cells(change.after)])
    title = f"Tested on {counted(result.test_items, 'item')}, with the sets sized on other items"
    table = Table(title, ["Model", "", *set_tables.BRIEF_HEADER], rows, text_columns=2, remarks=[_BRIEF_KEY])
    figures = [(change.model, change.confidence, change.after) for change in changes]
    warnings = set_tables.warnings(result.target, result.task, figures)
    notes = set_tables.compactly([*result.cautions, *warnings, "--details adds other levels, groups and notes."])
    return Section(tables=[table], notes=notes, shown=Visibility.IN_BRIEF)


def _held_out_cells(figures: HeldOut) -> list[str]:
    return [
        "everything" if figures.everything else formatting.size(figures.mean_size),
        formatting.median_size(figures.median_size),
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
