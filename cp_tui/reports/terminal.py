"""Results for a terminal."""

import math
from collections.abc import Iterable

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from cp_tui.reports import tables
from cp_tui.reports.tables import Result, Table
from cp_tui.tasks import Task
from cp_tui.text.display import counted, glyph, model_title, printable, unicode_terminal

_MARKERS = "ox*#@%&+"
_ASCII_FRAME = str.maketrans("─│┌┐└┘┬┴├┤┼", "-|+++++++++")


def _line(text: str = "", style: str = "") -> None:
    Console().print(Text(printable(text), style))


def _table(table: Table) -> None:
    _line()
    if table.title:
        _line(table.title, "bold")
    frame = box.SIMPLE_HEAD if unicode_terminal() else None
    drawn = rich_table.Table(box=frame, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(table.header):
        drawn.add_column(
            Text(printable(name)), justify="left" if number < table.text_columns else "right", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(drawn)


def _notes(notes: Iterable[str]) -> None:
    _line()
    grid = rich_table.Table.grid(padding=(0, 1))
    for note in notes:
        grid.add_row(glyph("•", "*"), Text(printable(note)))
    Console().print(grid)


def _plot(curves: list[Result], name: str, title: str, width: int) -> list[str]:
    import plotext

    logarithmic = name == "mean_size"
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, 13)
    heights: list[float] = []
    levels = [point["confidence"] * 100 for point in curves[0]["points"]]
    if not logarithmic:
        plotext.plot(levels, levels, marker=".")
        heights += levels
    for marker, curve in zip(_MARKERS * len(curves), curves, strict=False):
        points = [(p["confidence"] * 100, p[name]) for p in curve["points"] if p[name]]
        values = [math.log10(value) if logarithmic else value * 100 for _, value in points]
        plotext.scatter([confidence for confidence, _ in points], values, marker=marker)
        heights += values
    if not heights:
        return []
    ticks = [min(heights) + (max(heights) - min(heights)) * step / 4 for step in range(5)]
    plotext.yticks(ticks, [tables.size(10**tick) if logarithmic else f"{tick:.0f}" for tick in ticks])
    marks = [level for level in levels if level % (10 if levels[0] < 80 else 5) == 0 or level == levels[-1]]
    plotext.xticks(marks, [f"{level:.4g}" for level in marks])
    plotext.title(title)
    drawn = plotext.uncolorize(plotext.build())
    return (drawn if unicode_terminal() else drawn.translate(_ASCII_FRAME)).splitlines()


def _plots(result: Result) -> None:
    width = max(30, min(Console().width // 2 - 1, 60))
    for target in result["claims"]:
        curves = [curve for curve in result["curves"] if curve["target"] == target]
        legend = "  ".join(
            f"{mark} {model_title(c['model'])}" for mark, c in zip(_MARKERS * len(curves), curves, strict=False)
        )
        _line()
        _line(f"{target}, by confidence in %:  {legend}  . promised", "bold")
        left = _plot(curves, "coverage", "Coverage %", width)
        right = _plot(curves, "mean_size", "Mean set size (log scale)", width) or [""] * len(left)
        for first, second in zip(left, right, strict=True):
            Console().print(Text(f"{first} {second}".rstrip()), soft_wrap=True)


def print_comparison(result: Result, details: bool) -> None:
    for table in tables.headline(result) + tables.differences(result):
        _table(table)
    _plots(result)
    for table in tables.criteria(result) + tables.groups(result) if details else ():
        _table(table)
    accepted = any(row.get("accepted_share") is not None for row in result["rows"])
    _notes(
        [
            "Brackets hold 95% intervals. The ceiling is the most that any finite set can cover.",
            *["Accepted is the share of the shown set members that people accepted."] * accepted,
            *result["notes"],
            *([tables.agreement(result["agreement"])] if result.get("agreement") else []),
        ]
    )


def print_recalibration(result: Result) -> None:
    table = tables.recalibration(result)
    _table(table)
    before = result["before"]
    origin = (
        f"Before is calibration {before['version']} ({before['target']}, from {before['source']}). " if before else ""
    )
    ceilings = {model_title(row["model"]): row["ceiling"] for row in result["rows"] if (row["ceiling"] or 1) < 1}
    _notes(
        [
            f"{origin}Sizes and coverage are of the held-out items, with 95% intervals.",
            *["Acc. is the share of the shown set members that people accepted."] * ("Acc. %" in table.header),
            *(f"No finite set of {name} can cover more than {ceiling:.1%}." for name, ceiling in ceilings.items()),
            *result["notes"],
        ]
    )
    _line()
    stored = f"Stored as calibration {result['version']}, which the screen now uses except in frozen rounds."
    _line(stored if result["version"] else "Nothing was stored.", "bold")


def print_calibrations(result: Result) -> None:
    rows = [
        [
            f"{row['version']}{' *' * row['active']}",
            row["task"],
            row["target"],
            row["source"] + ", provisional" * row["provisional"],
            row["created_at"][:16].replace("T", " "),
            f"{row['items']:,}",
        ]
        for row in result["calibrations"]
    ]
    _table(Table("", ["Version", "Task", "Target", "From", "Made (UTC)", "Items"], rows, text_columns=5))
    _notes(["* is in use. Switch with `cp-tui calibrations --use VERSION`."])


def print_status(result: Result) -> None:
    _line(
        f"{result['study']}: {counted(result['items'], 'item')}, {counted(result['judgments'], 'judgment')}",
        "bold",
    )
    for task in result["tasks"]:
        rounds = [
            [
                str(r["round"]),
                f"{r['items']:,}",
                f"{r['finished']:,}",
                f"frozen to {r['frozen_to']}" if r["frozen_to"] else "the latest",
            ]
            for r in task["rounds"]
        ]
        active = task["calibration"]
        title = task["task"] + (f", under calibration {active['version']} ({active['target']})" if active else "")
        _table(Table(title, ["Round", "Items", "Finished", "Calibration"], rounds))
        people = [
            [person["name"], *(f"{person[name]:,}" for name in ("answered", "none", "skipped", "flagged"))]
            + ["-" if person["median_seconds"] is None else f"{person['median_seconds']:.1f}"]
            for person in task["annotators"]
        ]
        if people:
            _table(Table("", ["Annotator", "Answered", "None fits", "Skipped", "Flagged", "Median s"], people))
        precision = task["precision"]
        more = (
            f"about {precision['more_items']:,} more items to judge" if precision["more_items"] else "which is enough"
        )
        _notes(
            [
                *(
                    f"{person['name']} may be rushing: {sign}."
                    for person in task["annotators"]
                    for sign in person["rushing"]
                ),
                tables.agreement(task["agreement"]),
                *([f"{counted(task['to_review'], 'item')} for `cp-tui review`."] if task["to_review"] else []),
                f"To hold {tables.level(precision['confidence'])} coverage within {precision['margin'] * 100:.3g} "
                f"points nine times in ten takes {precision['calibration_items_needed']:,} calibration items. "
                f"The study has {precision['calibration_items']:,}, {more}.",
            ]
        )


def print_filled(result: Result, task: Task, top: int) -> None:
    _line(result["text"], "bold")
    for number, blank in enumerate(result["blanks"], start=1):
        caution = "" if blank["guaranteed"] else " (no guarantee: not calibrated for this many blanks in a sentence)"
        _line(f"  {blank.get('word') or f'Blank {number}'}{caution}")
        for name, found in blank["sets"].items():
            labels = [member["label"] for member in found["labels"]]
            size = "everything" if found["size"] is None else counted(found["size"], task.noun)
            rest = f", and {len(labels) - top:,} more (--top 0 lists all)" if 0 < top < len(labels) else ""
            members = ", ".join(labels[: top or None]) + rest or found["reason"]
            text = Text.assemble((f"{model_title(name)}, {size}: ", "bold"), printable(members))
            Console().print(Padding(text, (0, 0, 0, 4), expand=False))
    _line()
