"""One row of a user's file, whatever its format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import unpacked
from cp_tui.tables.understanding import ReadReport
from cp_tui.tasks import Task
from cp_tui.text.files import fault

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
OTHER = "other:"
Written = Sequence[tuple[str, object]]  # a row's cells as they are in the file, under their columns' names


def require_storable(text: str, field: str) -> str:
    found = UNSTORABLE.search(text)
    if not found:
        return text
    what = "a NUL character" if found[0] == "\0" else "half of a character, perhaps of an emoji that was cut off"
    raise CpTuiError(f"'{field}' holds {what}.", f"Remove it. JSON writes it as \\u{ord(found[0]):04x}.")


class Fields(NamedTuple):
    line: int
    cells: dict[str, str]
    written: Written = ()
    values: Mapping[str, object] | None = None


@dataclass(frozen=True)
class FileRow:
    file: str
    line: int
    cells: dict[str, str]
    written: Written = ()
    values: Mapping[str, object] | None = None  # a record's cells before they became text

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    def value(self, name: str) -> object:
        """What a field or another column holds, which may be a list or an object. It is None if there is neither."""
        return unpacked(self._by_name.get(name, self._by_name.get(OTHER + name)))

    @cached_property
    def _by_name(self) -> dict[str, object]:
        return {name.lower().replace(" ", "_"): value for name, value in (self.values or self.cells).items()}

    @property
    def others(self) -> dict[str, str]:
        """The columns that are no field, by their own names."""
        return {name.removeprefix(OTHER): cell.strip() for name, cell in self.cells.items() if name.startswith(OTHER)}

    def text_for(self, task: Task, read_report: ReadReport) -> str | Sequence[str]:
        return task.scope.written([self[name] for name in task.scope.fields], bool(read_report.names))

    def fault(self, problem: object) -> CpTuiError:
        return fault(self.file, self.line, problem)
