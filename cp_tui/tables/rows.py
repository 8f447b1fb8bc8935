"""One row of a user's file, whatever its format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.tables.understanding import ReadReport
from cp_tui.tasks import Task
from cp_tui.text.files import fault

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
OTHER = "other:"
Written = Sequence[tuple[str, object]]  # a row's cells as they are in the file, under their columns' names


class Fields(NamedTuple):
    line: int
    cells: dict[str, str]
    written: Written = ()


@dataclass(frozen=True)
class FileRow:
    file: str
    line: int
    cells: dict[str, str]
    written: Written = ()

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    @property
    def others(self) -> dict[str, str]:
        """The columns that are no field, by their own names."""
        return {name.removeprefix(OTHER): cell.strip() for name, cell in self.cells.items() if name.startswith(OTHER)}

    def text_for(self, task: Task, read_report: ReadReport) -> str | Sequence[str]:
        return task.scope.written([self[name] for name in task.scope.fields], bool(read_report.names))

    def fault(self, problem: object) -> CpTuiError:
        return fault(self.file, self.line, problem)
