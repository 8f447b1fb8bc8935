"""A lab's own types of entity. They label a whole corpus, and have no rounds."""

from cp_tui.tasks.label_list import LabelList
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import WholeText


class MarkedSentence(WholeText):
    noun = "sentence"
    how_to_read = "Mark every entity in the sentence."


TASK = Task(
    name="entities",
    labels=LabelList((), noun="type"),
    scope=MarkedSentence(),
    head="upos",
    question="Which entities does it have?",
    instructions="",
    models=("xlmr",),
)
