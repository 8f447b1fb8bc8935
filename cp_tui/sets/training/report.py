"""How a trained model did, and how to use it."""

import math

from cp_tui.predictors.core.folders import QUICK
from cp_tui.render import formatting
from cp_tui.render.report import Paragraph, Report, Section, Table
from cp_tui.sets.training.adapter_report import adaptation_report
from cp_tui.sets.training.adapter_results import Adaptation
from cp_tui.sets.training.results import Performance, TaskFigures, TrainResult
from cp_tui.tasks import WORD
from cp_tui.text.display import counted

_STANDARD_ERRORS = 1.96  # for a sign test at 5%


def report(result: TrainResult | Adaptation) -> Report:
    if isinstance(result, Adaptation):
        return adaptation_report(result)
    advice = Section(paragraphs=[Paragraph(line) for line in _how_to_use(result)])
    if not result.tasks:
        return Report(verdict=[f"{result.name} is trained."], sections=[advice])
    first = result.tasks[0]
    verdict = [_which_is_better(result.name, first), _typical_sets(first)]
    if result.quick:
        verdict.append("A quick run learns from little text, and only shows that the recipe works.")
    return Report(verdict=verdict, sections=[Section(tables=[_table(result)]), advice])


def _which_is_better(name: str, figures: TaskFigures) -> str:
    if not figures.shipped:
        return f"{name} is trained. No shipped model can be compared with it here."
    lead = figures.wins - figures.losses
    if abs(lead) <= _STANDARD_ERRORS * math.sqrt(figures.wins + figures.losses):
        outcome = "about as good as"
    elif lead > 0:
        outcome = "better than"
    else:
        outcome = "worse than"
    return f"{name} is trained, and is {outcome} the shipped {figures.shipped_name}."


def _typical_sets(figures: TaskFigures) -> str:
    level = formatting.level(figures.confidence)
    sentence = f"Its typical {level} set has {_set_in_words(figures.trained, figures.noun)}"
    if figures.shipped:
        sentence += f", and the shipped model's has {_set_in_words(figures.shipped, figures.noun)}"
    return f"{sentence}."


def _set_in_words(performance: Performance, noun: str) -> str:
    if performance.median_size is None:
        return f"every {noun}"
    return counted(round(performance.median_size), noun)


def _table(result: TrainResult) -> Table:
    rows = []
    for figures in result.tasks:
        rows.append(_row(figures, result.name, figures.trained))
        if figures.shipped:
            rows.append(_row(figures, f"shipped {figures.shipped_name}", figures.shipped))
    header = ["Task", "Model", "Accuracy\n%", "Level", "Covered\n%", "Typical\nset", "Mean\nset"]
    title = f"On {result.tasks[0].sentences:,} of {result.held_out}"
    return Table(title, header, rows, text_columns=2)


def _row(figures: TaskFigures, model: str, performance: Performance) -> list[str]:
    if performance.median_size is None:
        sizes = ["everything", "everything"]
    else:
        sizes = [f"{round(performance.median_size):,}", formatting.size(performance.mean_size)]
    accuracy = formatting.share(performance.accuracy)
    coverage = formatting.share(performance.coverage)
    return [figures.task, model, accuracy, formatting.level(figures.confidence), coverage, *sizes]


def _how_to_use(result: TrainResult) -> list[str]:
    if result.hides_shipped:
        return [
            f"New studies now use it in place of the shipped {result.name}.",
            "An existing study keeps its weights until `cp-tui prepare --update-models`.",
        ]
    options = f"--models {result.name}"
    if result.tasks and result.tasks[0].task != WORD.name:
        options += f" --task {result.tasks[0].task}"
    if result.split == "document":
        lines = [f"To use it: `cp-tui compare-models --items 500 --split document {options}`"]
    else:
        lines = [f"To use it, give `{options}` to prepare, fill or compare-models."]
    if result.quick:
        lines.append(
            f"Nothing uses it otherwise. Without --quick, the recipe trains {result.name.removesuffix(QUICK)}."
        )
    return lines
