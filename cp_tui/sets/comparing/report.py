"""The report of a comparison."""

from fractions import Fraction

from msgspec import UNSET

from cp_tui.figures import BY_ANNOTATOR
from cp_tui.guarantees import guarantee_named
from cp_tui.render import formatting
from cp_tui.render.report import Paragraph, Record, Report, Section, Table, Visibility, with_ends
from cp_tui.sets.comparing import methods, plots, set_tables, tables
from cp_tui.sets.comparing.results import Comparison, ComparisonRow, StudyComparison, trials_in
from cp_tui.sets.comparing.set_tables import coverage_in_words, size_in_words
from cp_tui.sets.trial.tables import trial_section
from cp_tui.text.display import model_title

_WHAT_IS_MEASURED = ("task", "model", "target", "source", "confidence", "n")
_OTHER_FIGURES = (
    *("median_size", "easy_coverage", "hard_coverage", "covered_by_original", "ceiling", "everything", "empty"),
    *("credibility", "op", "of", "pis", "acds", "threshold", "calibrated_on", "calibration_items"),
)


def comparison_report(result: Comparison, every_level: bool = False) -> Report:
    """In brief it has only the main confidence level, unless `every_level` is set."""
    return Report(
        title=f"{formatting.level(result.main_confidence)} sets for {result.task}",
        verdict=_verdict(result),
        sections=[
            _introduction(result),
            *map(trial_section, trials_in(result)),
            _in_brief(result, every_level),
            *_in_detail(result),
        ],
        records=[_record(result, row) for row in result.rows],
    )


def at_level(result: Comparison, target: str, level: float | Fraction) -> Table:
    """Each model's sets at one of the levels that `levels_in` gives."""
    rows = []
    for curve in result.curves:
        for point in curve.points:
            if (curve.target, point.confidence) == (target, float(level)):
                rows.append([model_title(curve.model), *set_tables.brief_cells(point)])
    title = f"{formatting.level(float(level))} sets, on {tables.tested_on(result, target)}"
    return Table(title, ["Model", *set_tables.BRIEF_HEADER], rows)


def _verdict(result: Comparison) -> list[str]:
    sources = {row.target: row.source for row in result.rows}
    are_mixed = len(set(sources.values())) > 1
    sentences = []
    for target, source in sources.items():
        subject = f"Target {target}, on {source}" if are_mixed else f"Target {target}"
        sentences.append(f"{subject}: {_conclusion(result, target)}")
    return sentences


def _conclusion(result: Comparison, target: str) -> str:
    """Says which model has the best sets: the smallest, or the largest where sets must keep bad labels out."""
    rows = tables.at_main_level(result, target)
    excluding = guarantee_named(target).excluding
    sized = sorted((row for row in rows if row.mean_size is not None), key=lambda row: row.mean_size or 0)
    if not sized or (excluding and not sized[-1].mean_size):
        return "no model has a useful set at this level."
    best, *others = reversed(sized) if excluding else sized
    start = f"{model_title(best.model)} {'offers' if excluding else 'needs'}"
    sentence = f"{start} {size_in_words(best, result.task)} on average ({coverage_in_words(best)})"
    if not others:
        return f"{sentence}."
    second = others[0]
    against = f"{model_title(second.model)}'s {formatting.size(second.mean_size)} ({coverage_in_words(second)})"
    if _clearly_apart(result, best, second):
        return f"{sentence}, clearly {'more' if excluding else 'fewer'} than {against}."
    return f"{sentence}, which these items cannot tell from {against}."


def _clearly_apart(result: Comparison, first: ComparisonRow, second: ComparisonRow) -> bool:
    for row in result.differences:
        same = (row.target, row.confidence) == (first.target, first.confidence)
        if same and set(row.models) == {first.model, second.model} and row.mean_size and row.mean_size.interval:
            low, high = row.mean_size.interval
            return not low <= 0 <= high
    return False


def _introduction(result: Comparison) -> Section:
    paragraphs = []
    if isinstance(result, StudyComparison) and result.provisional:
        paragraphs.append(Paragraph("Provisional: the round is not finished.", stressed=True))
    paragraphs.append(Paragraph(" ".join(tables.keys(result))))
    return Section(paragraphs=paragraphs, shown=Visibility.IN_DETAIL)


def _in_brief(result: Comparison, every_level: bool) -> Section:
    of_sets = [tables.brief_sets(result, target, every_level) for target in result.claims]
    first_judged = next((row.target for row in result.groups if row.by == BY_ANNOTATOR), "")
    of_annotators = set_tables.groups(result.groups, result.small_groups, first_judged, only=BY_ANNOTATOR)
    notes = [set_tables.KEY, *result.notes]
    if isinstance(result, StudyComparison) and result.agreement:
        notes.append(formatting.agreement(result.agreement))
    notes.append("--details or --html adds plots, examples, differences and groups.")
    return Section(tables=of_sets + of_annotators, notes=notes, shown=Visibility.IN_BRIEF)


def _in_detail(result: Comparison) -> list[Section]:
    shown = Visibility.IN_DETAIL
    sections = []
    for target in result.claims:
        main_tables, own_plots = (
            tables.main_tables(result, target),
            [plots.curves_plot(result, target), *plots.further_plots(result, target)],
        )
        sections.append(Section(heading=f"Target: {target}", tables=main_tables, plots=own_plots, shown=shown))
    sections.append(Section(heading="Further tables", tables=tables.further_tables(result), shown=shown))
    if isinstance(result, StudyComparison):
        agreement = Paragraph(formatting.agreement(result.agreement))
        sections.append(Section(heading="Agreement", paragraphs=[agreement], shown=shown))
    sections.append(Section(heading="Methods", paragraphs=[Paragraph(methods.paragraph(result))], shown=shown))
    if result.notes:
        sections.append(Section(heading="Reading these figures", notes=result.notes, shown=shown))
    return sections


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
