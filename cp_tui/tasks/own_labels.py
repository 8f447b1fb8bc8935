"""A lab's own labels, for a text or a pair. A study stores them, so each study has its own form of this task."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace

from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_list import KEY, Change, Label, LabelList
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import TextOrPair
from cp_tui.text import conllu

OWN_LABELS = Task(
    name="labels",
    labels=LabelList(()),
    scope=TextOrPair(),
    head="labels",
    question="Which labels fit?",
    instructions="Mark every label that fits the text. Usually that is one. If it is not listed, type it.",
    has_one_answer=True,
    models=("minilm",),
)


@functools.cache
def task_with(first: tuple[Label, ...], changes: tuple[Change, ...], task: Task, column: str) -> Task:
    """`task` is one that has no labels yet. `column` is where CoNLL-U holds a word's."""
    return replace(task, labels=LabelList(first, changes, task.labels.noun, column))


def require_writable(task: Task, several: bool = False) -> Task:
    """CoNLL-U cannot hold every name as a tag, and a table joins a row's several labels by bars."""
    for label in task.labels.ids if several else ():
        if "|" in task.labels.name_of(label) or task.labels.key_of(label) == "n":
            raise CpTuiError(f"With --several, the label '{task.labels.name_of(label)}' cannot have a | or the key n.")
    column = task.labels.column
    forbidden = r"^_$|\s" if column in conllu.COLUMNS else r"^_$|\|"
    for name in map(task.labels.name_of, task.labels.ids) if column else ():
        if re.search(forbidden, name):
            rule = "no spaces" if column in conllu.COLUMNS else "no |"
            raise CpTuiError(f"'{name}' cannot be a tag in {column}.", f"A tag there has {rule}, and _ means no tag.")
    return task


def fewest(task: Task) -> int:
    """One type of entity is enough, since its rival is no entity at all."""
    return 1 if task.scope.noun == "sentence" else 2


def numbered_tags(types: Sequence[str]) -> list[str]:
    """The tags that numbers stand for: O and then B and I of each type, as in most of Hugging Face's data sets."""
    return ["O", *(f"{letter}-{name}" for name in types for letter in "BI")]


def is_own(task: Task) -> bool:
    return isinstance(task.labels, LabelList)


def list_of(task: Task) -> LabelList:
    if not isinstance(task.labels, LabelList):
        raise CpTuiError(f"The {task.labels.noun}s of {task.name} are a fixed set.", "Only your own labels can change.")
    return task.labels


def without_history(task: Task, unbound: Task) -> Task:
    """The labels as they stand, for a new study to begin with."""
    now = [list_of(task).labels[label] for label in task.labels.ids]
    keys = tuple(Change(KEY, each.name, each.key) for each in now if each.key)
    return task_with(
        tuple(Label(each.name, each.name, each.description) for each in now), keys, unbound, task.labels.column
    )


def described(task: Task) -> list[tuple[str, str]]:
    """Each label's name and description."""
    return [(task.labels.name_of(label), task.labels.explain(label)) for label in task.labels.ids]
