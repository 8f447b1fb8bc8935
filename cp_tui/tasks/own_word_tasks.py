"""A lab's own tags for words, and its own types of entity. Both label a whole corpus, and have no rounds."""

from cp_tui.tasks.label_list import LabelList
from cp_tui.tasks.task import Task
from cp_tui.tasks.upos import AnyToken
from cp_tui.tasks.whole_texts import WholeText


class MarkedSentence(WholeText):
    noun = "sentence"
    how_to_read = "Mark every entity in the sentence."


TAGS = Task(
    name="tags",
    labels=LabelList((), noun="tag"),
    scope=AnyToken(),
    head="upos",
    question="Which tag fits?",
    instructions="",
    has_one_answer=True,
    models=("xlmr",),
)
ENTITIES = Task(
    name="entities",
    labels=LabelList((), noun="type"),
    scope=MarkedSentence(),
    head="upos",
    question="Which entities does it have?",
    instructions="",
    models=("xlmr",),
)
