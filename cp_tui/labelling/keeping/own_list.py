"""Reading a file whose labels may be any, and making a list of labels from those that it has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.formats import format_for
from cp_tui.notices import Listener, listening, say
from cp_tui.study.labelling.answer_kind import kind_for
from cp_tui.tables.known_labels import OTHER_SEPARATORS
from cp_tui.tables.understanding import ReadOptions, listed
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import Label, LabelList, problem_with
from cp_tui.tasks.own_labels import fewest, is_own, list_of, task_with
from cp_tui.text.display import counted, shortened
from cp_tui.text.tidying import tidy

_GIVE_A_LIST = "Check the column of labels, or give the whole list with --labels FILE."


class _AnyLabels(LabelList):
    def id_as_written(self, written: str) -> str:
        try:
            return super().id_as_written(written)
        except CpTuiError:
            return tidy(written)


def with_any_labels(task: Task) -> Task:
    """The task for reading a file in which a name that is not on the list stands for itself."""
    if not is_own(task):
        return task
    own = list_of(task)
    return replace(task, labels=_AnyLabels(own.first, own.changes, own.noun, own.column))


def task_from(file: Path, name: str, unbound: Task, column: str, how: ReadOptions) -> Task:
    """The task with the labels that the file uses, which are printed. `name` is what messages call the file."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for written in _labels_in(file, with_any_labels(task_with((), (), unbound, column)), how):
        label = re.sub(r"^(-?\d+)[.,]0+$", r"\1", written)  # pandas writes 1.0 for 1 as soon as one is missing.
        spellings[LabelList.folded(label)][label] += 1
    counts = {each.most_common(1)[0][0]: each.total() for each in spellings.values()}
    names, noun = sorted(counts, key=_in_reading_order), unbound.labels.noun
    if not fewest(unbound) <= len(names) <= limits.LABELS:
        found = f"{counted(len(names), f'different {noun}')} ({listed(names) or 'none'})"
        raise CpTuiError(f"There must be {fewest(unbound)} to {limits.LABELS}, and {name} has {found}.", _GIVE_A_LIST)
    for label in names:
        _require_one_name(label, name, how.several or bool(column))
    if how.several:
        _refuse_joined_labels(names, name)
    each_with_its_count = ", ".join(f"{label} ({counts[label]:,})" for label in names)
    say(f"The {noun}s are those in {name}: {each_with_its_count}.")
    say("If one is missing or misspelt, stop now and give the list with --labels FILE, or use `cp-tui labels` later.")
    return task_with(tuple(Label(label, label) for label in names), (), unbound, column)


def _labels_in(file: Path, task: Task, how: ReadOptions) -> Iterator[str]:
    kind = kind_for(task, how.several)
    with listening(Listener()):  # The file is described when it is read as the corpus.
        documents = list(format_for(file, task).read(file, task, how, True))
    for document in documents:
        for key in filter(None, map(task.labels.stored, document.labels_in(task.labels.column))):
            answer = kind.answer(key)
            yield from answer.labels if answer else ()


def _in_reading_order(name: str) -> list[tuple[int, str]]:
    """2 comes before 10."""
    parts = re.findall(r"\d+|\D+", name.casefold())
    return [(len(part) if part.isdecimal() else limits.LABEL_CHARACTERS, part) for part in parts]


def _require_one_name(label: str, file: str, may_have_bars: bool) -> None:
    problem = problem_with(label)
    if problem:
        raise CpTuiError(f"{file} has '{shortened(label, 60)}' among its labels, but {problem}", _GIVE_A_LIST)
    if not may_have_bars and ("|" in label or re.fullmatch(r"\[.*,.*\]", label)):
        raise CpTuiError(f"In {file}, '{label}' seems to be several labels.", "Add --several, or give --labels FILE.")


def _refuse_joined_labels(labels: Sequence[str], file: str) -> None:
    """Without a list, nothing tells two labels that are joined by a comma from one that has a comma."""
    present = set(map(LabelList.folded, labels))
    for label in labels:
        parts = list(filter(str.strip, re.split(f"[{OTHER_SEPARATORS}]", label)))
        if len(parts) > 1 and present.intersection(map(LabelList.folded, parts)):
            raise CpTuiError(f"In {file}, '{label}' seems to be several labels.", "Give the list with --labels FILE.")
