"""A lab's own list of labels: those that it began with, after every change since."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.text.display import printable, shortened

ADD, RENAME, MERGE, REMOVE, DESCRIBE, KEY, EXAMPLE = CHANGES = (
    "add", "rename", "merge", "remove", "describe", "key", "example"
)  # fmt: skip
DIGITS = "1234567890"
COMMAND_KEYS = "fmqstu"
_ABOUT_CODES = "If the file has codes, name the labels by those, and put their words in the descriptions."
MISSING = ("NA", "N/A", "#N/A", "<NA>", "NAN", "NULL")  # as R, pandas, spreadsheets and databases write it


class Label(NamedTuple):
    id: str  # It is the name that the label first had, and never changes.
    name: str
    description: str = ""
    key: str = ""
    examples: tuple[str, ...] = ()


class Change(NamedTuple):
    kind: str
    label: str  # its id
    value: str = ""  # a name, a description, a key, an example ("" drops them all), or the id that it is merged into
    created_at: str = ""


def problem_with(name: str, description: str = "", key: str = "") -> str:
    if not name:
        return "the label is empty."
    if len(name) > limits.LABEL_CHARACTERS:
        return f"a label may have {limits.LABEL_CHARACTERS} characters."
    if len(description) > limits.DESCRIPTION_CHARACTERS:
        return f"a description or an example may have {limits.DESCRIPTION_CHARACTERS} characters."
    if key and (len(key) > 1 or not key.isascii() or not key.isalnum() or key in COMMAND_KEYS):
        return f"a key is one digit, or a letter other than the screen's own {', '.join(COMMAND_KEYS)}."
    return "" if printable(name) == name else "the label holds a control character."


class LabelList(ClosedLabels):
    def __init__(
        self, first: Sequence[Label], changes: Sequence[Change] = (), noun: str = "label", column: str = ""
    ) -> None:
        self.column = column
        self.first, self.changes = tuple(first), tuple(changes)
        self.labels = {label.id: label for label in first}  # with those that were merged or removed
        self._fates: dict[str, str | None] = {}
        self.added_at = {change.label: change.created_at for change in changes if change.kind == ADD}
        self.history: list[tuple[Change, str]] = []  # each change to what the labels are or mean, in words
        self._spellings = {self.folded(label.name): label.id for label in first}
        for label in sorted(first, key=lambda each: each.name not in [*DIGITS]) if len(first) <= len(DIGITS) else ():
            self._give_a_digit(label.id)
        for change in changes:
            self._apply(change)
        super().__init__("own", noun, {label.id: label.description for label in self._live()})
        self._by_spelling = self._spellings | {self.folded(label.name): label.id for label in self._live()}
        self.former_keys = {self.labels[label].key for label in self._fates}
        self.has_former_labels, self.prompt = bool(self._fates), f"Find a {noun}:"

    def _live(self) -> list[Label]:
        return [label for label in self.labels.values() if label.id not in self._fates]

    def _set(self, label: str, **values: str | tuple[str, ...]) -> None:
        self.labels[label] = self.labels[label]._replace(**values)  # type: ignore[arg-type]

    def _give_a_digit(self, label: str) -> None:
        """A former label's digit is the last to be used again, since people's fingers remember it.

        A label that is named by a digit gets that one, or pressing 1 could give the label 0.
        """
        in_use, ever = ({each.key for each in labels} for labels in (self._live(), self.labels.values()))
        name = self.labels[label].name
        free = sorted((it for it in DIGITS if it not in in_use), key=lambda it: (it in ever, it != name))
        self._set(label, key=self.labels[label].key or "".join(free[:1]))

    def _apply(self, change: Change) -> None:
        kind, label, value, _ = change
        if kind == ADD:
            all_have_keys = all(each.key for each in self._live())
            self.labels[label] = Label(label, value)
            if all_have_keys:
                self._give_a_digit(label)
        name, had_a_description = self.labels[label].name, bool(self.labels[label].description)
        if kind in (ADD, RENAME):
            self._spellings[self.folded(value)] = label
            self._set(label, name=value)
            self.history.append((change, f"'{name}' was {'added' if kind == ADD else f'renamed {value!r}'}"))
        elif kind in (MERGE, REMOVE):
            self._fates[label] = value or None
            self.history.append(
                (change, f"'{name}' was {f'merged into {self.name_of(value)!r}' if value else 'removed'}")
            )
        elif kind == DESCRIBE:
            self._set(label, description=value)
            if had_a_description or change.created_at != self.added_at.get(label):
                self.history.append((change, f"'{name}' got a new description"))
        elif kind == KEY:
            for other in [each.id for each in self._live() if each.key == value]:
                self._set(other, key=self.labels[label].key)
            self._set(label, key=value)
        else:
            self._set(label, examples=(*self.labels[label].examples, value) if value else ())

    def after(self, changes: Sequence[Change]) -> "LabelList":
        return LabelList(self.first, (*self.changes, *changes), self.noun, self.column)

    def name_of(self, label: str) -> str:
        return self.labels[label].name

    def key_of(self, label: str) -> str:
        return self.labels[label].key

    def examples_of(self, label: str) -> Sequence[str]:
        return self.labels[label].examples

    def present(self, label: str) -> str | None:
        found: str | None = label
        while found in self._fates:
            found = self._fates[found]
        return found

    def stored(self, cell: str) -> str | None:
        return self.present(self.id_as_written(cell) if self.column else cell) if cell else None

    def find(self, written: str) -> str | None:
        """The present label that a name means or once meant, if any."""
        label = self._by_spelling.get(self.folded(written))
        return self.present(label) if label else None

    def id_as_written(self, written: str) -> str:
        """pandas writes 1.0 for the label 1 as soon as one label is missing."""
        whole = re.sub(r"(?<=\d)[.,]0+$", "", written.strip())
        return super().read(written if self.folded(written) in self._by_spelling or not self.find(whole) else whole)

    def means_none(self, cell: str) -> bool:
        return not cell or (self.folded(cell) in MISSING and self.folded(cell) not in self._by_spelling)

    def read(self, answer: str) -> str:
        label = self.present(self.id_as_written(answer))
        if not label:
            raise CpTuiError(f"The label '{shortened(answer, 60)}' has been removed from this study.")
        return label

    def _unknown(self, written: str) -> CpTuiError:
        from difflib import get_close_matches

        names = {self.folded(self.name_of(label)): self.name_of(label) for label in self.ids}
        near = get_close_matches(self.folded(written), names, 1)
        return CpTuiError(
            f"'{shortened(written, 60)}' is not one of the {len(self.ids)} {self.noun}s.",
            f"The nearest is {names[near[0]]}." if near else _ABOUT_CODES * written.strip().isdecimal(),
        )
