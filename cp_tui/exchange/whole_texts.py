"""A row of a file as one whole text, a pair, or a text with options."""

from dataclasses import replace

from cp_tui.errors import CpTuiError
from cp_tui.exchange.tables import FileRow
from cp_tui.exchange.understanding import LABEL, ReadOptions
from cp_tui.tasks import Task
from cp_tui.text.query import Written


def how_for(task: Task, how: ReadOptions) -> ReadOptions:
    if not task.scope.is_whole:
        return how
    if how.fragments:
        raise CpTuiError(f"--fragments is for blanks, and {task.name} has none.", "Leave it out.")
    return replace(how, more_fields=(*task.scope.fields[1:], LABEL))


def written(row: FileRow, task: Task, in_a_table: bool) -> Written:
    """Only a plain line is divided at its separators."""
    return [row[name] for name in task.scope.fields] if in_a_table else row["text"]
