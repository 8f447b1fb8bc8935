"""What a comparison and a recalibration both say about sets."""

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
Figures = tuple[str, float, SetFigures]  # a model's name, a confidence level and the figures for them


def brief_cells(figures: SetFigures | CurvePoint) -> list[str]:
    """The cells under BRIEF_HEADER."""
    if figures.everything:
        sizes = ["everything" if figures.everything > 0.5 else "-", "everything"]
    else:
        sizes = [typical_size(figures), formatting.size(figures.mean_size)]
    if figures.everything == figures.coverage == 1:
        return [*sizes, "100 (trivially)"]
    return [*sizes, formatting.share_with_interval(figures.coverage, figures.coverage_interval)]


def typical_size(figures: SetFigures | CurvePoint) -> str:
    return "-" if figures.median_size is None else f"{figures.median_size:,.10g}"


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
