"""Turning what a lead asks of the labels into changes, each checked against the list as it then stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_list import ADD, DESCRIBE, EXAMPLE, KEY, MERGE, REMOVE, RENAME, Change, LabelList, problem_with
from cp_tui.text.tidying import tidy

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Edits:
    """They are made in this order."""

    rename: Pairs = ()
    add: Sequence[str] = ()
    description: str | None = None  # of the one label that is added or renamed
    merge: Pairs = ()
    remove: Sequence[str] = ()
    describe: Pairs = ()
    key: Pairs = ()
    drop_examples: Sequence[str] = ()
    example: Pairs = ()

    def _wishes(self) -> Iterator[tuple[str, str, str]]:
        named = [*(new for _, new in self.rename), *self.add]
        if self.description is not None and len(named) != 1:
            raise CpTuiError("--description goes with one --add or --rename.", "Otherwise give --describe NAME TEXT.")
        yield from ((RENAME, *pair) for pair in self.rename)
        yield from ((ADD, name, name) for name in self.add)
        yield from ((DESCRIBE, name, self.description) for name in named if self.description is not None)
        yield from ((MERGE, *pair) for pair in self.merge)
        yield from ((REMOVE, name, "") for name in self.remove)
        yield from ((DESCRIBE, *pair) for pair in self.describe)
        yield from ((KEY, name, key.lower()) for name, key in self.key)
        yield from ((EXAMPLE, name, "") for name in self.drop_examples)
        yield from ((EXAMPLE, *pair) for pair in self.example if pair[1].strip())

    def changes(self, labels: LabelList, fewest: int = 2) -> list[Change]:
        made: list[Change] = []
        for kind, name, value in self._wishes():
            made.append(_change(labels.after(made), kind, tidy(name), tidy(value)))
        if made and not fewest <= len(labels.after(made).ids) <= limits.LABELS:
            raise CpTuiError(
                f"A study needs {fewest} to {limits.LABELS} labels, and this would leave {len(labels.after(made).ids)}."
            )
        return made


def _called(labels: LabelList, name: str) -> str | None:
    return next((each for each in labels.ids if labels.folded(labels.name_of(each)) == labels.folded(name)), None)


def _existing(labels: LabelList, name: str) -> str:
    """A former name is not enough, since merging or removing the label that took its place would be a surprise."""
    label = _called(labels, name)
    if not label:
        raise CpTuiError(f"There is no label '{name}' now. It has become '{labels.name_of(labels.read(name))}'.")
    return label


def _change(labels: LabelList, kind: str, name: str, value: str) -> Change:
    ids = (name if number == 1 else f"{name} ({number})" for number in count(1))
    label = next(each for each in ids if each not in labels.labels) if kind == ADD else _existing(labels, name)
    is_a_name = kind in (ADD, RENAME)
    problem = problem_with(value if is_a_name else name, value * (kind in (DESCRIBE, EXAMPLE)), value * (kind == KEY))
    if problem:
        raise CpTuiError(f"Nothing was changed, since {problem}")
    if is_a_name and _called(labels, value) not in (None, label):
        raise CpTuiError(f"There is a label '{value}' already.", "To make two labels one, use --merge FROM INTO.")
    if kind == MERGE:
        value = _existing(labels, value)
        if value == label:
            raise CpTuiError("A label cannot be merged into itself.")
    return Change(kind, label, value)
