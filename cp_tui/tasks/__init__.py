"""The tasks that can be annotated. A new one is a Task, listed here."""

from fractions import Fraction

from cp_tui.errors import CpTuiError
from cp_tui.tasks.span import SPAN
from cp_tui.tasks.task import Task

WORD = Task("word", "word", "word", "Which fit the blank?")
POS = Task("pos", "pos", "tag", "Which kinds of word fit?")
POS_VISIBLE = Task("pos-visible", "pos-visible", "tag", "Which describe the word?", Fraction(99, 100))

TASKS = {task.name: task for task in (WORD, POS, POS_VISIBLE, SPAN)}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise CpTuiError(f"There is no task '{name}'. Choose one of: {', '.join(TASKS)}.")
    return TASKS[name]
