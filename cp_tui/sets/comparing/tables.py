"""The tables of a comparison, each for one target."""

from collections.abc import Callable

from msgspec.structs import replace

from cp_tui.render import formatting
from cp_tui.render.report import Table
from cp_tui.sets.comparing import set_tables
from cp_tui.sets.comparing.results import (
    Comparison,
    ComparisonRow,
    ExampleSet,
    HeadToHead,
    ItemResult,
    ShownExample,
    StudyComparison,
)
from cp_tui.sets.evaluation.results import Gap
from cp_tui.tasks import task_named
from cp_tui.tasks.own_labels import is_own
from cp_tui.text.display import counted, model_title
from cp_tui.text.slurs import masked

_ABOUT_CRITERIA = (
    "Expected coverage is where 95% of repeats with new items would fall. PIS is the share of sets with two or more "
    "labels, and ACDS is the accuracy among sets with exactly one."
)
_ABOUT_P_VALUES = (
    "These are means over the items: credibility of the largest p-value, OP of the true label's p-value, and OF of "
    "the sum of the false labels' p-values."
)


def main_tables(result: Comparison, target: str) -> list[Table]:
    return [
        _sets(result, target),
        _models(result, target),
        *_head_to_head(result, target),
        *_differences(result, target),
    ]


def further_tables(result: Comparison) -> list[Table]:
    tables = []
    for target in result.claims:
        tables += _criteria(result, target) + set_tables.groups(result.groups, result.small_groups, target)
    return tables


def keys(result: Comparison) -> list[str]:
    """Returns notes that explain the main tables' columns."""
    accuracy_key = "Accuracy is how often the best label is right. The ceiling is the most that a finite set can cover."
    judged = [set_tables.ACCEPTED_KEY] if any(row.accuracy_bounds for row in result.rows) else []
    return [set_tables.KEY, accuracy_key, *judged]


def _rows_by_level(result: Comparison, target: str) -> list[ComparisonRow]:
    return sorted((row for row in result.rows if row.target == target), key=lambda row: row.confidence)


def at_main_level(result: Comparison, target: str) -> list[ComparisonRow]:
    return [row for row in result.rows if (row.target, row.confidence) == (target, result.main_confidence)]


def tested_on(result: Comparison, target: str) -> str:
    row = at_main_level(result, target)[0]
    return counted(row.n, "test item") + (" (provisional)" if row.provisional else "")


def brief_sets(result: Comparison, target: str, every_level: bool) -> Table:
    main = at_main_level(result, target)
    shown = _rows_by_level(result, target) if every_level else main
    header = ["Model", *set_tables.BRIEF_HEADER, "Accuracy %"]
    cells = [[model_title(row.model), *set_tables.brief_cells(row), _brief_accuracy(row)] for row in shown]
    has_levels = len(shown) > len(main)
    if has_levels:
        header = ["Level", *header]
        cells = [[formatting.level(row.confidence), *own] for row, own in zip(shown, cells, strict=True)]
    return Table(
        f"Target {target}, on {tested_on(result, target)}",
        header,
        cells,
        text_columns=2 if has_levels else 1,
        lead=result.promises[target],
        remarks=[set_tables.BRIEF_KEY],
    )


def _brief_accuracy(row: ComparisonRow) -> str:
    bounds = row.accuracy_bounds
    if bounds and bounds.judged < 1:
        return f"{formatting.share(bounds.low, 0)} to {formatting.share(bounds.high, 0)}"
    return formatting.share(row.accuracy, formatting.digits_for(row.n))


def kept_whole(result: Comparison) -> str:
    """What the items that depend on each other have in common."""
    task = task_named(result.task)
    return "text" if is_own(task) else task.split


def voters(result: Comparison, contest: HeadToHead) -> str:
    """Counts what the sign test counted, and names it."""
    count = contest.higher + contest.lower + contest.tied
    return counted(count, "item" if count == contest.items else kept_whole(result))


def p_value(contest: HeadToHead) -> str:
    p = contest.adjusted_p_value
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _head_to_head(result: Comparison, target: str) -> list[Table]:
    contests = [each for each in result.head_to_head if each.target == target]
    if not contests:
        return []
    columns = {
        "Models": [" against ".join(map(model_title, each.models)) for each in contests],
        "Higher": [f"{each.higher:,}" for each in contests],
        "Lower": [f"{each.lower:,}" for each in contests],
        "Tied": [f"{each.tied:,}" for each in contests],
        "Sign test": [p_value(each) for each in contests],
    }
    title = f"Which model ranks the answer higher for {target}, on {voters(result, contests[0])}"
    adjusted = ["Each p-value is multiplied by the number of pairs."] if len(contests) > 1 else []
    return [Table.of_columns(title, columns, remarks=adjusted)]


def _sets(result: Comparison, target: str) -> Table:
    """Returns the table that puts each model's sets beside its top-k list."""
    main = at_main_level(result, target)
    shown = _rows_by_level(result, target)
    cells = [
        [
            formatting.level(row.confidence),
            model_title(row.model),
            formatting.mean_size(row),
            formatting.coverage(row, row.n),
            formatting.easy_and_hard(row),
            formatting.list_length(row.top_k),
            formatting.share(row.top_k.coverage if row.top_k else None, formatting.digits_for(row.n)),
            formatting.easy_and_hard(row.top_k),
        ]
        for row in shown
    ]
    provisional = ", provisional" if main[0].provisional else ""
    header = ["Level", "Model", "Set:\nmean size", "Set:\ncovered %", "Set:\neasy/\nhard"]
    header += ["List:\ntop k", "List:\ncovered\n%", "List:\neasy/\nhard"]
    first = 1 if len(shown) == len(main) else 0  # With one level, the lead names it and its column is dropped.
    return Table(
        f"{target}, on {main[0].source} (n = {main[0].n:,}{provisional})",
        header[first:],
        [row[first:] for row in cells],
        text_columns=2 - first,
        best_break=5 - first,
        lead=result.promises[target],
        remarks=set_tables.remarks(target, [(row.model, row.confidence, row) for row in shown]),
    )


def _accuracy(row: ComparisonRow) -> str:
    if row.accuracy_bounds and row.accuracy_bounds.judged < 1:
        return formatting.bounds(row.accuracy_bounds)
    return formatting.share_with_interval(row.accuracy, row.accuracy_interval, row.n)


def _models(result: Comparison, target: str) -> Table:
    rows = at_main_level(result, target)
    columns = {
        "Model": [model_title(row.model) for row in rows],
        "Accuracy %": [_accuracy(row) for row in rows],
        "Accepted %": [formatting.bounds(row.accepted_bounds) for row in rows],
        "Ceiling %": [formatting.share(row.ceiling) for row in rows],
        "Calibration\nitems": [f"{row.calibration_items:,} ({row.calibrated_on})" for row in rows],
    }
    return Table.of_columns("", {name: cells for name, cells in columns.items() if set(cells) != {"-"}})


def _signed(gap: Gap | None, show: Callable[[float], str]) -> str:
    if not gap:
        return "-"
    sign = "+" if gap.difference > 0 else ""
    interval = f" ({show(gap.interval[0])} to {show(gap.interval[1])})" if gap.interval else ""
    return f"{sign}{show(gap.difference)}{interval}"


def _differences(result: Comparison, target: str) -> list[Table]:
    rows = []
    for difference in result.differences:
        if (difference.target, difference.confidence) == (target, result.main_confidence):
            models = " - ".join(map(model_title, difference.models))
            in_accuracy = _signed(difference.accuracy, formatting.share)
            if difference.accuracy_bounds:
                low, high = map(formatting.share, difference.accuracy_bounds)
                in_accuracy = f"{low} to {high}, partly judged"
            rows += [
                [models, "accuracy, points", in_accuracy],
                [models, "coverage, points", _signed(difference.coverage, formatting.share)],
                [models, "mean size", _signed(difference.mean_size, formatting.size)],
            ]
    title = f"Paired differences for {target} at {formatting.level(result.main_confidence)}"
    return [Table(title, ["Models", "Figure", "Difference (95% interval)"], rows, text_columns=2)] if rows else []


def _example_cell(found: ExampleSet) -> str:
    if found.size == 0:
        return "(empty)"
    rest = "" if found.size == len(found.labels) else ", ..."
    size = "" if found.size is None else f" ({found.size:,})"
    return f"{', '.join(found.labels)}{rest}{size}"


def with_slurs_masked(result: Comparison) -> Comparison:
    def readable(example: ShownExample) -> ShownExample:
        shown = {name: replace(found, labels=list(map(masked, found.labels))) for name, found in example.sets.items()}
        return replace(example, answers=list(map(masked, example.answers)), sets=shown)

    if isinstance(result, StudyComparison) and result.items:
        result = replace(result, items=list(map(_masked_item, result.items)))
    return replace(result, examples=list(map(readable, result.examples)))


def _masked_item(item: ItemResult) -> ItemResult:
    return replace(
        item,
        known=item.known and masked(item.known),
        accepted=list(map(masked, item.accepted)),
        rejected=list(map(masked, item.rejected)),
        models={name: replace(found, best=masked(found.best)) for name, found in item.models.items()},
    )


def first_sets(result: Comparison, target: str) -> list[Table]:
    title = f"The {formatting.level(result.main_confidence)} sets for {target} of the first test items"
    rows = []
    for example in (each for each in result.examples if each.target == target):
        rows += [["Text", example.text, ""], ["Answers", ", ".join(example.answers) or "(none)", ""]]
        for name, found in example.sets.items():
            rows.append([model_title(name), _example_cell(found), formatting.share(found.covered, 0)])
    return [Table(title, ["", "", "Covered %"], rows, text_columns=2, prose_column=1)] if rows else []


def _criteria(result: Comparison, target: str) -> list[Table]:
    def expected(row: ComparisonRow) -> str:
        digits = formatting.digits_for(row.n)
        return "-".join(formatting.share(end, digits) for end in row.expected_coverage or ()) or "-"

    def plain(value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:,.3f}" if value < 100 else f"{value:,.0f}"

    rows = _rows_by_level(result, target)
    by_level = {
        "Level": [formatting.level(row.confidence) for row in rows],
        "Model": [model_title(row.model) for row in rows],
        "Expected coverage %": [expected(row) for row in rows],
        "Median size": [formatting.median_size(row.median_size) for row in rows],
        "Empty %": [formatting.share(row.empty) for row in rows],
        "PIS %": [formatting.share(row.pis) for row in rows],
        "ACDS %": [formatting.share(row.acds) for row in rows],
    }
    overall = [
        [model_title(row.model), *map(plain, (row.credibility, row.op, row.of))]
        for row in at_main_level(result, target)
        if row.credibility is not None
    ]
    by_sets = Table.of_columns(f"Further criteria for {target}", by_level, text_columns=2, remarks=[_ABOUT_CRITERIA])
    by_p_values = Table("", ["Model", "Credibility", "OP", "OF"], overall, remarks=[_ABOUT_P_VALUES])
    return [by_sets, by_p_values] if overall else [by_sets]
