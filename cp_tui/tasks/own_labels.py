"""A lab's own labels, for a text or a pair. A study stores them, so each study has its own form of this task."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_list import KEY, Change, Label, LabelList, problem_with
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import TextOrPair
from cp_tui.text import files
from cp_tui.text.tidying import tidy

_HEADER = re.compile(r"labels?|(labels?|name|category|class)[ ,;]+(description|definition)s?", re.IGNORECASE)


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


def fewest(task: Task) -> int:
    """One type of entity is enough, since its rival is no entity at all."""
    return 1 if task.scope.noun == "sentence" else 2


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


def read(path: Path, task: Task = OWN_LABELS, column: str = "") -> Task:
    """Reads a file with a label on each line, and after tabs any description and any key."""
    if path.suffix.lower() in (".csv", ".xlsx", ".json", ".jsonl"):
        raise CpTuiError(f"{path} is a table.", "Give --labels a text file, with a label on each line.")
    files.require_size(path, limits.LABELS_BYTES)
    found: list[Label] = []
    lines: dict[str, int] = {}
    keys: dict[str, Change] = {}
    for number, line in enumerate(files.lines(path), start=1):
        name, *rest = map(tidy, line.rstrip().split("\t"))
        key = rest.pop().lower() if len(rest) > 1 and len(rest[-1]) == 1 else ""
        description = tidy(" ".join(rest))
        if not name and not description:
            continue
        if not found and _HEADER.fullmatch(f"{name} {description}".strip()):
            raise files.fault(
                path, number, "this looks like a header. List only labels, with a tab before a description."
            )
        if problem := problem_with(name, description, key):
            raise files.fault(path, number, f"{problem} Write the label, a tab and any description.")
        if key and keys.setdefault(key, Change(KEY, name, key)).label != name:
            raise files.fault(path, number, f"the key {key} is already that of '{keys[key].label}'.")
        if (first := lines.setdefault(LabelList.folded(name), number)) != number:
            raise files.fault(path, number, f"the label '{name}' repeats that of line {first}. Case is ignored.")
        found.append(Label(name, name, description))
    if not fewest(task) <= len(found) <= limits.LABELS:
        raise CpTuiError(
            f"There must be {fewest(task)} to {limits.LABELS} labels, one on each line, and {path} has {len(found):,}."
        )
    return task_with(tuple(found), tuple(keys.values()), task, column)
