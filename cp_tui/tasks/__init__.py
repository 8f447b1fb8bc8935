"""The tasks that can be annotated. A new one is a file with a Task, listed here."""

from cp_tui.errors import CpTuiError
from cp_tui.tasks.answer_spans import ANSWERS
from cp_tui.tasks.genre import GENRE
from cp_tui.tasks.next_sentence import NEXT_SENTENCE
from cp_tui.tasks.own_labels import OWN_LABELS
from cp_tui.tasks.own_word_tasks import ENTITIES, TAGS
from cp_tui.tasks.span import SPAN
from cp_tui.tasks.task import Task
from cp_tui.tasks.upos import UPOS
from cp_tui.tasks.word import POS, POS_VISIBLE, WORD

TASKS = {task.name: task for task in (WORD, POS, POS_VISIBLE, SPAN, UPOS, GENRE, NEXT_SENTENCE, OWN_LABELS, ANSWERS)}
ONLY_FOR_A_CORPUS = {task.name: task for task in (TAGS, ENTITIES)}


def task_named(name: str) -> Task:
    if name in ONLY_FOR_A_CORPUS:
        return ONLY_FOR_A_CORPUS[name]
    if name not in TASKS:
        raise CpTuiError(f"There is no task '{name}'.", f"Choose one of: {', '.join(TASKS)}.")
    return TASKS[name]
