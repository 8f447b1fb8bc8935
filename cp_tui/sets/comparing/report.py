"""The report of a comparison."""

from dataclasses import replace

from msgspec import UNSET

from cp_tui.render import formatting
from cp_tui.render.report import Paragraph, Record, Report, Section, Visibility, with_ends
from cp_tui.sets.comparing import examples, methods, one_level, plots, set_tables, tables, verdict
from cp_tui.sets.comparing.results import (
    Comparison,
    ComparisonRow,
    StudyComparison,
    default_target,
    targets_in,
    trials_in,
)
from cp_tui.sets.trial.tables import trial_section

_WHAT_IS_MEASURED = ("task", "model", "target", "source", "confidence", "n")
_OTHER_FIGURES = (
    *("median_size", "easy_coverage", "hard_coverage", "covered_by_original", "ceiling", "everything", "empty"),
    *("credibility", "op", "of", "pis", "acds", "threshold", "calibrated_on", "calibration_items"),
)


def comparison_report(result: Comparison, every_level: bool = False) -> Report:
    """In brief it has only the verdict's target, and only the main level unless `every_level` is set."""
    target = default_target(result)
    return Report(
        title=f"{formatting.level(result.main_confidence)} sets for {result.task}",
        verdict=verdict.sentences(result, target),
        sections=[
            Section(plots=[plots.curves_plot(result, target)], shown=Visibility.IN_DETAIL),
            _summary(result, target, every_level, Visibility.IN_BRIEF),
            _summary(result, target, False, Visibility.IN_DETAIL),
            *_in_detail(result, target),
        ],
        records=[_record(result, row) for row in result.rows],
    )


def _summary(result: Comparison, target: str, every_level: bool, shown: Visibility) -> Section:
    rows = [row for row in result.rows if row.target == target] if every_level else tables.at_main_level(result, target)
    figures = [(row.model, row.confidence, row) for row in rows]
    warnings = set_tables.warnings(target, result.task, figures)
    notes = [*one_level.cautions(result, target), *warnings]
    if shown is Visibility.IN_BRIEF:
        notes = set_tables.compactly([*notes, _where_the_rest_is(result, target)])
    return Section(tables=[tables.brief_sets(result, target, every_level)], notes=notes, shown=shown)


def _where_the_rest_is(result: Comparison, target: str) -> str:
    others = [name for name in targets_in(result) if name != target]
    rest = ["the trial's results"] if trials_in(result) else []
    rest += ["plots", "examples"]
    sentence = f"--details or --html adds {', '.join(rest)} and notes."
    return f"{sentence} Other targets, for --target: {', '.join(others)}." if others else sentence


def _in_detail(result: Comparison, main_target: str) -> list[Section]:
    sections = [trial_section(trial) for trial in trials_in(result)]
    worth_reading = examples.worth_reading(result, main_target)
    if worth_reading:
        sections.append(Section(heading="Examples", tables=worth_reading))
    for target in result.claims:
        own_plots = plots.further_plots(result, target)
        if target != main_target:
            own_plots.insert(0, plots.curves_plot(result, target))
        main_tables = tables.main_tables(result, target)
        sections.append(Section(heading=f"Target: {target}", tables=main_tables, plots=own_plots))
    sections.append(Section(heading="Further tables", tables=tables.further_tables(result)))
    if isinstance(result, StudyComparison):
        sections.append(Section(heading="Agreement", paragraphs=[Paragraph(formatting.agreement(result.agreement))]))
    sections.append(Section(heading="Methods", paragraphs=[Paragraph(methods.paragraph(result))]))
    sections.append(Section(heading="Reading these figures", notes=[*result.notes, *tables.keys(result)]))
    return [replace(section, shown=Visibility.IN_DETAIL) for section in sections]


def _record(result: Comparison, row: ComparisonRow) -> Record:
    record: Record = {name: getattr(row, name) for name in _WHAT_IS_MEASURED}
    record |= {"claim": result.claims[row.target], "provisional": row.provisional}
    record |= with_ends("accuracy", row.accuracy, row.accuracy_interval)
    record |= with_ends("coverage", row.coverage, row.coverage_interval)
    record |= with_ends("mean_size", row.mean_size, row.mean_size_interval)
    record["expected_coverage_low"], record["expected_coverage_high"] = row.expected_coverage or (None, None)
    record |= {name: getattr(row, name) for name in _OTHER_FIGURES}
    record["top_k"] = row.top_k.k if row.top_k else None
    for name in ("coverage", "easy_coverage", "hard_coverage"):
        record[f"top_k_{name}"] = getattr(row.top_k, name, None)
    for name, bounds in (("accuracy", row.accuracy_bounds), ("accepted", row.accepted_bounds)):
        for column, part in (("at_least", "low"), ("at_most", "high"), ("judged", "judged")):
            record[f"{name}_{column}"] = getattr(bounds, part, None)
    if row.accepted_share is not UNSET:
        record["accepted_share"] = row.accepted_share
    return record
