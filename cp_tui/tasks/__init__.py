"""The tasks that can be annotated. A new one is a file with a Task, listed here."""

from cp_tui import kind_folders
from cp_tui.errors import CpTuiError
from cp_tui.tasks.answer_spans import ANSWERS
from cp_tui.tasks.genre import GENRE
from cp_tui.tasks.next_sentence import NEXT_SENTENCE
from cp_tui.tasks.own_labels import OWN_LABELS
from cp_tui.tasks.span import SPAN
from cp_tui.tasks.task import Task
from cp_tui.tasks.upos import UPOS
from cp_tui.tasks.word import POS, POS_VISIBLE, WORD

TASKS = {task.name: task for task in (WORD, POS, POS_VISIBLE, SPAN, UPOS, GENRE, NEXT_SENTENCE, OWN_LABELS, ANSWERS)}


def only_for_a_corpus() -> dict[str, Task]:
    """The tasks that `label` has and rounds do not."""
    return {task.name: task for task in kind_folders.defined("task", "TASK")}


def task_named(name: str) -> Task:
    task = TASKS.get(name) or only_for_a_corpus().get(name)
    if not task:
        raise CpTuiError(f"There is no task '{name}'.", f"Choose one of: {', '.join(TASKS)}.")
    return task
