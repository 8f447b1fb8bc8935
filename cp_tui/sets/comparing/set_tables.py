"""What a comparison and a recalibration both say about sets."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from cp_tui.figures import FEWEST_TO_READ, GroupRow, SetFigures
from cp_tui.guarantees import GUARANTEES, guarantee_named
from cp_tui.render import formatting
from cp_tui.render.report import Table
from cp_tui.sets.comparing.results import CurvePoint
from cp_tui.tasks import task_named
from cp_tui.text.display import model_title

KEY = (
    "Covered is the share of held-out items that meet the claim, and brackets hold 95% intervals. Easy/hard is the "
    "same for the fifths where the model is surest and least sure. A top-k list is calibrated by the sets' own rule."
)
ACCEPTED_KEY = (
    "Accepted is the share of set members that people accept. People judged only some, so it is given as bounds, "
    "with the share that they judged."
)
BRIEF_HEADER = ["Typical size", "Mean size", "Covered %"]
BRIEF_KEY = "Typical: the median. Covered: sets that keep the promise (95% interval)."
_TYPICAL = "typical"
_LARGEST_UNTELLING_MEDIAN = 2
_TELLING_SHARE = 0.05
_MOST_SEPARATE_NOTES = 4
Figures = tuple[str, float, SetFigures]  # a model's name, a confidence level and the figures for them


def brief_cells(figures: SetFigures | CurvePoint) -> list[str]:
    """The cells under BRIEF_HEADER."""
    if figures.everything:  # With groups, only some sets may be.
        sizes = ["everything" if figures.everything > 0.5 else "-", "everything"]
    else:
        sizes = [formatting.median_size(figures.median_size), formatting.size(figures.mean_size)]
    if figures.everything == figures.coverage == 1:
        return [*sizes, "100 (trivially)"]
    return [*sizes, formatting.share_with_interval(figures.coverage, figures.coverage_interval)]


def telling_sizes(figures: Sequence[SetFigures]) -> tuple[str, list[float | None]]:
    """Returns which kind of size says most about these sets, and each one's. "Everything" is infinite.

    A few huge sets sway a mean, but the medians of sets that hold a label or two are all alike.
    """
    is_typical = any((each.median_size or 0) > _LARGEST_UNTELLING_MEDIAN for each in figures)
    sizes: list[float | None] = []
    for each in figures:
        if each.everything:  # With groups, only some sets may be.
            sizes.append(math.inf if each.everything > 0.5 else None)
        else:
            sizes.append(each.median_size if is_typical else each.mean_size)
    return _TYPICAL if is_typical else "average", sizes


def size_in_words(size: float | None, kind: str, task: str = "") -> str:
    """`kind` is as `telling_sizes` gives it. With a task, the size is followed by what it counts."""
    if size is None:
        return "an unknown size"
    if size == math.inf:
        return '"everything"'
    number = formatting.median_size(size) if kind == _TYPICAL else formatting.size(size)
    return f"{number} {task_named(task).labels.noun}{'' if number == '1' else 's'}" if task else number


def warnings(target: str, task: str, rows: Sequence[Figures]) -> list[str]:
    """What a hurried reader must know about these sets, in a line each."""

    def which(applies: Callable[[float, SetFigures], object]) -> str:
        lowest: dict[str, float] = {}
        for model, level, figures in sorted(rows, key=lambda row: row[1]):
            if applies(level, figures):
                lowest.setdefault(model, level)
        return ", ".join(f"{model_title(model)} at {formatting.level(level)}" for model, level in lowest.items())

    found = []
    everything = which(lambda _, figures: figures.everything)
    if everything:
        sets = "Some sets" if any(0 < (figures.everything or 0) < 1 for _, _, figures in rows) else "Sets"
        found.append(f'{sets} are "everything" for {everything}: too few items, or too many that it cannot answer.')
    short = which(lambda level, figures: figures.coverage_interval and figures.coverage_interval[1] < level)
    if short:
        found.append(f"Coverage is low for {short}. A threshold's own luck can do that.")
    leans_on_originals = any((figures.covered_by_original or 0) >= _TELLING_SHARE for _, _, figures in rows)
    if leans_on_originals or guarantee_named(target).excluding:
        found += remarks(target, rows)
    if task_named(task).split == "document":
        found.append("Sentences of one document are alike, so coverage is approximate.")
    return found


def compactly(lines: Sequence[str]) -> list[str]:
    """Many short notes are run together, so that they leave room on a screen for the rest."""
    return list(lines) if len(lines) <= _MOST_SEPARATE_NOTES else [" ".join(lines)]


def remarks(target: str, rows: Sequence[Figures]) -> list[str]:
    """Returns the remarks without which a target's coverage would mislead."""

    def lines(title: str, figure: Callable[[SetFigures], float | None]) -> list[str]:
        by_level = defaultdict(list)
        for model, level, figures in rows:
            value = figure(figures)
            if value is not None:
                by_level[level].append(f"{model_title(model)} {formatting.share(value)}%")
        return [f"{title}, at {formatting.level(level)}: {', '.join(parts)}." for level, parts in by_level.items()]

    if guarantee_named(target).excluding:
        return lines("Sets that are not empty", lambda figures: None if figures.empty is None else 1 - figures.empty)
    return lines("Covered only by an original that nobody judged", lambda figures: figures.covered_by_original)


def groups(each: Sequence[GroupRow], small: Sequence[GroupRow], target: str, only: str = "") -> list[Table]:
    """Returns a table of coverage for each trait that has several readable groups, or just for the trait `only`."""
    tables = []
    shown = readable(each, small, target)
    for trait in dict.fromkeys(row.by for row in shown if only in ("", row.by)):
        rows = [row for row in shown if row.by == trait]
        cells: dict[str, list[str]] = {}
        for row in rows:
            coverage = formatting.share_with_interval(row.coverage, row.coverage_interval, row.n)
            cells.setdefault(row.group, [row.group, f"{row.n:,}"]).append(coverage)
        title = f"Covered % for {target} by {trait}, at {formatting.level(rows[0].confidence)}"
        header = [trait.capitalize(), "n", *dict.fromkeys(model_title(row.model) for row in rows)]
        tables.append(Table(title, header, list(cells.values())))
    return tables


def readable(each: Sequence[GroupRow], small: Sequence[GroupRow], target: str) -> list[GroupRow]:
    """Returns the large groups, then the small ones taken together. A trait with a single group is left out."""
    large = [row for row in each if row.target == target and row.n >= FEWEST_TO_READ]
    traits = {row.by for row in large}
    rows = large + [row for row in small if row.target == target and row.by in traits]
    several = {row.by for row in rows if any(other.by == row.by and other.group != row.group for other in rows)}
    return [row for row in rows if row.by in several]


def aim_of(target: str) -> str:
    return f"{GUARANTEES[target].briefly} (--target {target})" if target in GUARANTEES else f"the target {target}"
