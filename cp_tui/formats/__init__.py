"""Document formats: how a corpus to be labelled is read from a file, kept in a study, and written back.

Each file here that defines FORMAT is one, and so is each `files.py` in `kinds`. A study stores the format's name.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from pathlib import Path

from cp_tui import kind_folders
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import DocumentFormat
from cp_tui.tasks import Task


def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "base"]


def _every_format() -> Iterator[DocumentFormat]:
    yield from map(format_named, _modules())
    yield from kind_folders.defined("files", "FORMAT")


def format_named(name: str) -> DocumentFormat:
    if name in _modules():  # The screen starts sooner without the others.
        return importlib.import_module(f"{__name__}.{name}").FORMAT
    for each in kind_folders.defined("files", "FORMAT"):
        if each.name == name:
            return each
    raise CpTuiError(f"This cp-tui lacks the document format '{name}'.", "Use the copy that made the study.")


def format_for(path: Path, task: Task) -> DocumentFormat:
    """The one that reads such a file into the units that the task labels."""
    able = [each for each in _every_format() if each.unit == task.scope.noun]
    fitting = (each for each in able if (each.reads_folders if path.is_dir() else path.suffix.lower() in each.suffixes))
    found = next(fitting, None)
    if found:
        return found
    from cp_tui.tables import line_layouts  # The screen starts sooner without it.

    line_layouts.refuse_other_layouts(path)
    choices = ", or ".join(f"{each.title} as {', '.join(filter(None, each.suffixes))}" for each in able)
    raise CpTuiError(f"Cannot label {path}.", f"Give {choices}. {able[0].advice}".strip())
