"""A comparison as a file: HTML, CSV or LaTeX."""

import csv
import io
from pathlib import Path

import msgspec

from cp_tui.render import formatting, latex
from cp_tui.render.files import save, spreadsheet_cell, template
from cp_tui.sets.comparing import summary
from cp_tui.sets.comparing import tables as comparison_tables
from cp_tui.sets.comparing.results import Comparison, ComparisonRow, StudyComparison, trials_in
from cp_tui.sets.trial import tables as trial_tables

_WHAT_IS_MEASURED = ("task", "model", "target", "source", "confidence", "n")
_WITH_INTERVALS = ("accuracy", "coverage", "mean_size")
_OTHER_FIGURES = (
    *("median_size", "easy_coverage", "hard_coverage", "covered_by_original", "ceiling", "everything", "empty"),
    *("credibility", "op", "of", "pis", "acds", "threshold", "calibrated_on", "calibration_items"),
)


def write(kind: str, result: Comparison, scratch: Path) -> None:
    save({"html": _html, "csv": _csv, "latex": _latex}[kind](result), scratch)


def _html(result: Comparison) -> str:
    from cp_tui.sets.comparing import methods, plots

    return template(Path(__file__).with_name("report.html")).render(
        result=result,
        answers=summary.of_comparison(result),
        keys=comparison_tables.keys(result),
        tables={target: comparison_tables.main_tables(result, target) for target in result.claims},
        plots={target: plots.plots(result, target) for target in result.claims},
        details=comparison_tables.further_tables(result),
        agreement=formatting.agreement(result.agreement) if isinstance(result, StudyComparison) else None,
        trials=[(trial_tables.tables(each), each.methods) for each in trials_in(result)],
        methods=methods.paragraph(result),
    )


def _csv_cells(result: Comparison, row: ComparisonRow) -> dict[str, object]:
    cells = {name: getattr(row, name) for name in _WHAT_IS_MEASURED}
    cells |= {"claim": result.claims[row.target], "provisional": row.provisional}
    for name in _WITH_INTERVALS:
        cells[name] = getattr(row, name)
        cells[f"{name}_low"], cells[f"{name}_high"] = getattr(row, f"{name}_interval") or (None, None)
    cells["expected_coverage_low"], cells["expected_coverage_high"] = row.expected_coverage or (None, None)
    cells |= {name: getattr(row, name) for name in _OTHER_FIGURES}
    cells["top_k"] = row.top_k.k if row.top_k else None
    for name in ("coverage", "easy_coverage", "hard_coverage"):
        cells[f"top_k_{name}"] = getattr(row.top_k, name, None)
    for name, bounds in (("accuracy", row.accuracy_bounds), ("accepted", row.accepted_bounds)):
        for column, part in (("at_least", "low"), ("at_most", "high"), ("judged", "judged")):
            cells[f"{name}_{column}"] = getattr(bounds, part, None)
    if row.accepted_share is not msgspec.UNSET:
        cells["accepted_share"] = row.accepted_share
    return cells


def _csv(result: Comparison) -> str:
    flat, text = [_csv_cells(result, row) for row in result.rows], io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in flat for name in row)))
    writer.writeheader()
    writer.writerows({name: spreadsheet_cell(value) for name, value in row.items()} for row in flat)
    return text.getvalue()


def _latex(result: Comparison) -> str:
    main = [table for target in result.claims for table in comparison_tables.main_tables(result, target)]
    main += [table for trial in trials_in(result) for table in trial_tables.tables(trial)]
    return latex.tables(
        main + comparison_tables.further_tables(result), [*comparison_tables.keys(result), *result.notes]
    )
