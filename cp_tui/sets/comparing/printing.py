"""What `compare-models` prints."""

from cp_tui.figures import BY_ANNOTATOR
from cp_tui.guarantees import guarantee_named
from cp_tui.render import formatting
from cp_tui.render.console import print_line, print_notes, print_table, print_tables
from cp_tui.sets.comparing import set_tables, summary
from cp_tui.sets.comparing import tables as comparison_tables
from cp_tui.sets.comparing.results import Comparison, StudyComparison, trials_in
from cp_tui.sets.trial import tables as trial_tables
from cp_tui.text.display import model_title


def print_comparison(result: Comparison, details: bool, every_level: bool) -> None:
    print_line(f"{formatting.level(result.main_confidence)} sets for {result.task}", "bold")
    print_notes(summary.of_comparison(result), spaced=False)
    if details:
        _print_details(result)
    else:
        for target in result.claims:
            _print_briefly(result, target, every_level)
        first_judged = next((row.target for row in result.groups if row.by == BY_ANNOTATOR), "")
        print_tables(set_tables.groups(result.groups, result.small_groups, first_judged, only=BY_ANNOTATOR))
    notes = [*comparison_tables.keys(result), *result.notes] if details else [set_tables.KEY, *result.notes]
    if isinstance(result, StudyComparison) and result.agreement:
        notes.append(formatting.agreement(result.agreement))
    print_notes(notes if details else [*notes, "--details or --html adds plots, examples, differences and groups."])
    for trial in trials_in(result):
        print_tables(trial_tables.tables(trial))
        print_notes([trial.methods if trial.annotators else "The trial has no judgments yet."])


def _print_briefly(result: Comparison, target: str, every_level: bool) -> None:
    print_table(comparison_tables.sets(result, target, every_level))
    if not guarantee_named(target).from_ticks:
        rows = comparison_tables.at_main_level(result, target)
        print_line(f"Accuracy %: {', '.join(f'{model_title(r.model)} {comparison_tables.accuracy(r)}' for r in rows)}.")


def _print_details(result: Comparison) -> None:
    from cp_tui.sets.comparing.console_plots import print_plots

    for target in result.claims:
        print_tables(comparison_tables.main_tables(result, target))
    print_plots(result)
    print_tables(comparison_tables.further_tables(result))
