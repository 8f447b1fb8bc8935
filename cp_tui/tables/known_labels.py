"""The label that a table's row came with, as people and their tools write it."""

import functools
from collections.abc import Sequence

from cp_tui.annotation.answers import SeveralLabels
from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_text, unpacked, whole_number
from cp_tui.tables.grids import OWN_COLUMN
from cp_tui.tables.rows import FileRow, require_storable
from cp_tui.tables.understanding import LABEL, ReadOptions, ReadReport
from cp_tui.tasks.label_sets import LabelSet

OTHER_SEPARATORS = "#;,"  # Unlike the bar, these may be part of a label's name.
_ONE_OR_ZERO = {"0", "1", "0.0", "1.0", "true", "false"}


def is_rejected(row: FileRow, how: ReadOptions, read_report: ReadReport) -> bool:
    """Prodigy's field `answer` says whether a person accepted the annotation. Those who did not are counted."""
    if row["answer"] not in ("reject", "ignore"):
        return False
    if row.value(OWN_COLUMN) and LABEL not in how.columns:  # This export's own label came after that verdict.
        return False
    read_report.tally["Rows whose answer is reject or ignore, and which were read as having no label"] += 1
    return True


def key_in(row: FileRow, labels: LabelSet, how: ReadOptions, read_report: ReadReport) -> str:
    """The id of its label or the key of its several, or "" if the file gives none."""
    cell = row[LABEL]
    if is_rejected(row, how, read_report) or LABEL not in row.cells:
        return ""
    if labels.means_none(cell) and (cell or not how.several):
        return ""
    classes = _classes_to_use(read_report.class_names.get(LABEL, ()), labels)
    if LABEL in read_report.class_names and whole_number(cell) == -1:  # Hugging Face's number for no label
        return ""
    names = [_class_name(name, classes) for name in _names_in(cell, labels, how.several)]
    if how.several:
        _refuse_ones_and_zeros(names, labels)
        return SeveralLabels(sorted(map(labels.id_as_written, names))).key
    if len(names) > 1:
        raise CpTuiError("this row seems to have several labels.", "A study that allows that needs --several.")
    return labels.id_as_written(names[0]) if names else ""


def _is_listed(name: str, labels: LabelSet) -> bool:
    number = whole_number(name)
    return labels.lists(name) or (number is not None and labels.lists(str(number)))


def _names_in(cell: str, labels: LabelSet, several: bool) -> list[str]:
    """They are a list as JSON or pandas writes one, or are joined by bars or by another sign."""
    if _is_listed(cell, labels):
        return [cell]
    given = unpacked(cell)
    if isinstance(given, dict) or (isinstance(given, list) and any(isinstance(it, list | dict) for it in given)):
        raise CpTuiError(
            f"'{cell[:60]}' is no label, nor a list of labels.", "For a value inside it, add --columns label=NAME.PART"
        )
    if isinstance(given, list):
        return [require_storable(as_text(each), LABEL) for each in given]
    if "|" in cell or not cell:
        return list(filter(str.strip, cell.split("|")))
    ways = [list(filter(str.strip, cell.split(sign))) for sign in OTHER_SEPARATORS if sign in cell]
    for parts in ways:
        if len(parts) >= (1 if several else 2) and all(_is_listed(part, labels) for part in parts):
            return parts
    for parts in ways if several else ():  # The message can then name the part that is no label.
        if any(_is_listed(part, labels) for part in parts):
            return parts
    return [cell]


def _refuse_ones_and_zeros(names: Sequence[str], labels: LabelSet) -> None:
    """Such a list does not say in which order its labels stand."""
    if len(names) < 2 or not {name.strip().lower() for name in names} <= _ONE_OR_ZERO:
        return
    could_be_names = not labels.ids or all(_is_listed(name, labels) for name in names)
    if len(set(names)) < len(names) or not could_be_names:
        raise CpTuiError(
            "this is a one-hot list, with a 0 or a 1 for each label, and it does not say which label is which.",
            "Write the names of the row's labels instead, as a list or joined by |.",
        )


@functools.lru_cache(maxsize=1)
def _classes_to_use(classes: tuple[str, ...], labels: LabelSet) -> Sequence[str]:
    """A Parquet file's names for its numbers are used, unless the labels are named by those numbers."""
    by_name = sum(_is_listed(name, labels) for name in classes)
    by_number = sum(_is_listed(str(number), labels) for number in range(len(classes)))
    return classes if by_name >= by_number else ()


def _class_name(written: str, classes: Sequence[str]) -> str:
    number = whole_number(written) if classes else None
    return classes[number] if number is not None and 0 <= number < len(classes) else written
