"""What the sets on screen promise, and how large each is."""

import math
from fractions import Fraction

from textual.content import Content

from cp_tui import levels
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds.cards import Card, Column
from cp_tui.tasks import Task, task_named
from cp_tui.text.display import counted, model_title
from cp_tui.tui.text import plain
from cp_tui.tui.themes import model_style


def in_words(card: Card, level: Fraction) -> str:
    version, sets = card.calibration, f"{levels.percent(level)} sets"
    if not version:
        return "These sets have no calibration"
    source, guarantee = version.basis.source, GUARANTEES.get(version.target)
    if not guarantee:
        return f"{sets} for {version.target}, a target that this cp-tui lacks"
    if not card.is_calibrated:
        return f"{sets} with no guarantee: calibrated on {source.described if source else 'several sources'}"
    task = task_named(card.item.task)
    promise = guarantee.in_a_heading(level, version.basis, task.labels.noun)
    if guarantee.from_ticks and version.basis.none_unrecorded:
        promise += ", if a listed answer always fits"
    if version.grouping.within_places:  # Small grades are joined, so "at each" would say too much.
        promise += f", by {version.grouping.kind}"
    elif version.grouped_by:
        promise += f", at each {version.grouped_by}"
    if task.caution:
        promise += ", approximately"
    return f"{promise} (early estimate)" if version.provisional else promise


def set_size(column: Column, level: Fraction, task: Task) -> str:
    size = column.size(level)
    if math.isnan(size):
        return f"{len(column.prediction.scores)}+ {task.labels.noun}s"
    if math.isinf(size):
        return "everything"
    return counted(int(size), task.labels.noun) if size else "empty"


def name_and_size(column: Column, level: Fraction, task: Task) -> Content:
    return plain(f"{model_title(column.name)}: {set_size(column, level, task)}", f"bold {model_style(column.name)}")


class ShownLevel:
    """The confidence on show, shared by the screens that can change it."""

    def __init__(self, value: Fraction) -> None:
        self.value = value

    def step(self, by: int) -> None:
        place = levels.GRID.index(self.value) + by
        self.value = levels.GRID[max(0, min(place, len(levels.GRID) - 1))]
