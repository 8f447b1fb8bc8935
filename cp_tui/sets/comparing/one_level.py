"""A comparison at one level, with what must be said beside it."""

from fractions import Fraction

from cp_tui.render import formatting
from cp_tui.render.report import Table
from cp_tui.sets.comparing import set_tables, tables
from cp_tui.sets.comparing.results import Comparison, StudyComparison
from cp_tui.text.display import model_title


def at_level(result: Comparison, target: str, level: float | Fraction) -> Table:
    """Each model's sets at one of the levels that `levels_in` gives."""
    rows = []
    for curve in result.curves:
        for point in curve.points:
            if (curve.target, point.confidence) == (target, float(level)):
                rows.append([model_title(curve.model), *set_tables.brief_cells(point)])
    title = f"{formatting.level(float(level))} sets, on {tables.tested_on(result, target)}"
    return Table(title, ["Model", *set_tables.BRIEF_HEADER], rows)


def notes_at_level(result: Comparison, target: str, level: float) -> list[str]:
    """What must be said beside that table."""
    rows = [row for row in result.rows if (row.target, row.confidence) == (target, level)]
    warnings = set_tables.warnings(target, result.task, [(row.model, level, row) for row in rows])
    return [*cautions(result, target), *warnings]


def cautions(result: Comparison, target: str) -> list[str]:
    found = result.cautions[target]
    is_unfinished = isinstance(result, StudyComparison) and result.provisional
    if is_unfinished and not tables.at_main_level(result, target)[0].provisional:
        return ["Provisional: the round is not finished.", *found]
    return found
