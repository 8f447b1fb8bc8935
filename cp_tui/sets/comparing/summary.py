"""A report's answer, in a sentence for each target."""

from cp_tui.figures import SetFigures
from cp_tui.guarantees import guarantee_named
from cp_tui.render import formatting
from cp_tui.sets.comparing import tables as comparison_tables
from cp_tui.sets.comparing.results import Comparison, ComparisonRow
from cp_tui.tasks import task_named
from cp_tui.text.display import model_title


def size_in_words(figures: SetFigures, task: str) -> str:
    if figures.everything:
        return "everything"
    if figures.mean_size is None:
        return "an unknown size"
    return f"{formatting.size(figures.mean_size)} {task_named(task).labels.noun}s"


def coverage_in_words(figures: SetFigures) -> str:
    if figures.everything == figures.coverage == 1:
        return "trivially covered"
    return f"{formatting.share(figures.coverage)}% covered"


def of_comparison(result: Comparison) -> list[str]:
    sources = {row.target: row.source for row in result.rows}
    mixed = len(set(sources.values())) > 1
    return [f"Target {each}{f', on {sources[each]}' if mixed else ''}: {_conclusion(result, each)}" for each in sources]


def _conclusion(result: Comparison, target: str) -> str:
    """Says which model has the best sets: the smallest, or the largest where sets must keep bad labels out."""
    rows = comparison_tables.at_main_level(result, target)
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
