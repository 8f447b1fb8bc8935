"""A lab's own tags for words. They label a whole corpus, and have no rounds."""

from cp_tui.tasks.label_list import LabelList
from cp_tui.tasks.task import Task
from cp_tui.tasks.upos import AnyToken

TASK = Task(
    name="tags",
    labels=LabelList((), noun="tag"),
    scope=AnyToken(),
    head="upos",
    question="Which tag fits?",
    instructions="",
    has_one_answer=True,
    models=("xlmr",),
)
