"""The tables of a comparison, each for one target."""

from collections.abc import Callable, Sequence

from cp_tui.evaluation.results.comparison import Comparison, Gap, Row, StudyComparison
from cp_tui.guarantees import guarantee_named
from cp_tui.reports import formats
from cp_tui.reports.formats import Table
from cp_tui.text.display import model_title


def is_provisional(result: Comparison, target: str) -> bool:
    return isinstance(result, StudyComparison) and result.provisional and guarantee_named(target).from_judgments


def main_tables(result: Comparison, targets: Sequence[str]) -> list[Table]:
    return [table for make in (_headline, _differences) for target in targets for table in make(result, target)]


def further_tables(result: Comparison) -> list[Table]:
    return [table for make in (_criteria, _groups) for target in result.claims for table in make(result, target)]


def _rows_by_level(result: Comparison, target: str) -> list[Row]:
    return sorted((row for row in result.rows if row.target == target), key=lambda row: row.confidence)


def _one_for_each_model(rows: Sequence[Row]) -> list[Row]:
    return list({row.model: row for row in rows}.values())


def _headline(result: Comparison, target: str) -> list[Table]:
    rows = _rows_by_level(result, target)
    provisional = ", provisional" if is_provisional(result, target) else ""
    title = f"{result.task}, against {result.claims[target]} (n = {rows[0].n:,}{provisional})"
    accuracy = [
        [
            model_title(row.model),
            formats.share_with_interval(row.accuracy, row.accuracy_interval, row.n),
            formats.share(row.ceiling),
            f"{row.calibration_items:,} ({row.calibrated_on})",
        ]
        for row in _one_for_each_model(rows)
    ]
    header = ["Level", "Model", "Coverage %", "Mean size", "Median"]
    sets = [
        [
            formats.level(row.confidence),
            model_title(row.model),
            formats.coverage(row, row.n),
            formats.mean_size(row),
            formats.median_size(row),
        ]
        for row in rows
    ]
    accepted = [accepted_share(row) for row in rows]
    if any(share is not None for share in accepted):
        header.append("Accepted %")
        for cells, share in zip(sets, accepted, strict=True):
            cells.append(formats.share(share, 0))
    return [
        Table(title, ["Model", "Accuracy %", "Ceiling %", "Calibration items"], accuracy),
        Table("", header, sets, text_columns=2),
    ]


def accepted_share(row: Row) -> float | None:
    return row.accepted_share if isinstance(row.accepted_share, float) else None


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
            rows += [
                [models, "accuracy, points", _signed(difference.accuracy, formats.share)],
                [models, "coverage, points", _signed(difference.coverage, formats.share)],
                [models, "mean size", _signed(difference.mean_size, formats.size)],
            ]
    title = f"Paired differences for {target} at {formats.level(result.main_confidence)}"
    return [Table(title, ["Models", "Figure", "Difference (95% interval)"], rows, text_columns=2)] if rows else []


def _criteria(result: Comparison, target: str) -> list[Table]:
    def expected(row: Row) -> str:
        return "-".join(formats.share(end, formats.digits_for(row.n)) for end in row.expected_coverage or ()) or "-"

    def plain(value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:,.3f}" if value < 100 else f"{value:,.0f}"

    rows = _rows_by_level(result, target)
    overall = [
        [model_title(row.model), *map(plain, (row.credibility, row.op, row.of))] for row in _one_for_each_model(rows)
    ]
    by_level = [
        [
            formats.level(row.confidence),
            model_title(row.model),
            expected(row),
            *map(formats.share, (row.empty, row.pis, row.acds)),
        ]
        for row in rows
    ]
    return [
        Table(f"Further criteria for {target}", ["Model", "Credibility", "OP", "OF"], overall),
        Table("", ["Level", "Model", "Expected coverage %", "Empty %", "PIS %", "ACDS %"], by_level, text_columns=2),
    ]


def _groups(result: Comparison, target: str) -> list[Table]:
    tables = []
    of_target = [row for row in result.groups if row.target == target]
    for trait in dict.fromkeys(row.by for row in of_target):
        cells: dict[str, list[str]] = {}
        for row in of_target:
            if row.by == trait:
                coverage = formats.share_with_interval(row.coverage, row.coverage_interval, row.n)
                cells.setdefault(row.group, [row.group, f"{row.n:,}"]).append(coverage)
        title = f"Coverage % of {target} by {trait}, at {formats.level(result.main_confidence)}"
        tables.append(Table(title, [trait.capitalize(), "n", *map(model_title, result.models)], list(cells.values())))
    return tables
