"""A lab's own labels, for a text or a pair. A study stores them, so each study has its own form of this task."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import TextOrPair
from cp_tui.text import files
from cp_tui.text.display import printable, shortened
from cp_tui.text.tidying import tidy

_HEADER = re.compile(r"labels?|(labels?|name|category|class)[ ,;]+(description|definition)s?", re.IGNORECASE)


class Label(NamedTuple):
    id: str  # It is the name that the label first had, and never changes.
    name: str
    description: str = ""


class LabelList(ClosedLabels):
    def __init__(self, labels: Sequence[Label]) -> None:
        self.labels = {label.id: label for label in labels}
        super().__init__("own", "label", {label.id: label.description for label in labels})
        self.prompt = "Find a label:"

    def name_of(self, label: str) -> str:
        return self.labels[label].name

    def _unknown(self, written: str) -> CpTuiError:
        from difflib import get_close_matches

        near = get_close_matches(self.folded(written), self._by_spelling, 1)
        return CpTuiError(
            f"'{shortened(written, 60)}' is not one of the {len(self.ids)} labels.",
            f"The nearest is {self.name_of(self._by_spelling[near[0]])}." if near else "",
        )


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
def task_with(labels: tuple[Label, ...]) -> Task:
    return replace(OWN_LABELS, labels=LabelList(labels))


def described(task: Task) -> list[tuple[str, str]]:
    """Each label's name and description."""
    return [(task.labels.name_of(label), task.labels.explain(label)) for label in task.labels.ids]


def _problem(name: str, description: str) -> str:
    if not name:
        return "the label is empty. Write it before the tab."
    if len(name) > limits.LABEL_CHARACTERS:
        return f"a label may have {limits.LABEL_CHARACTERS} characters. Put a tab before its description."
    if len(description) > limits.DESCRIPTION_CHARACTERS:
        return f"a description may have {limits.DESCRIPTION_CHARACTERS} characters."
    return "" if printable(name) == name else "the label holds a control character."


def read(path: Path) -> Task:
    """Reads a file with a label on each line, and any description after a tab."""
    if path.suffix.lower() in (".csv", ".xlsx", ".json", ".jsonl"):
        raise CpTuiError(f"{path} is a table.", "Give --labels a text file, with a label on each line.")
    files.require_size(path, limits.LABELS_BYTES)
    found: list[Label] = []
    lines: dict[str, int] = {}
    for number, line in enumerate(files.lines(path), start=1):
        name, _, description = map(tidy, line.partition("\t"))
        if not name and not description:
            continue
        if not found and _HEADER.fullmatch(f"{name} {description}".strip()):
            raise files.fault(
                path, number, "this looks like a header. List only labels, with a tab before a description."
            )
        if problem := _problem(name, description):
            raise files.fault(path, number, problem)
        if (first := lines.setdefault(LabelList.folded(name), number)) != number:
            raise files.fault(path, number, f"the label '{name}' repeats that of line {first}. Case is ignored.")
        found.append(Label(name, name, description))
    if not 2 <= len(found) <= limits.LABELS:
        raise CpTuiError(f"There must be 2 to {limits.LABELS} labels, one on each line, and {path} has {len(found):,}.")
    return task_with(tuple(found))
