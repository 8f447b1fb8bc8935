"""Text files whose lines are not each a text. Their own marks tell them apart, and each is either read or named."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.tables import fasttext, other_layouts, references

_CHARACTERS_EXAMINED = 100_000
_NOT_READ = (".enw", ".ovd", ".cgi", ".bib")


def read(path: Path) -> Iterator[tuple[int, dict[str, Any]]] | None:
    """The file's records, each with its line. None if it has no layout that is known here."""
    suffix = path.suffix.lower()
    if suffix not in (".txt", *references.SUFFIXES, *_NOT_READ) or not path.is_file():
        return None
    head = _head(path)
    if references.OPENING.search(head):
        return references.read(path)
    if fasttext.OPENING.match(head):
        return fasttext.read(path)
    refuse_other_layouts(path)
    return references.read(path) if suffix in references.SUFFIXES else None


def refuse_other_layouts(path: Path) -> None:
    """Names the file's layout, if it is one that would be misread as a text on each line."""
    layout = other_layouts.of(_head(path))
    if layout:
        raise CpTuiError(f"{path} holds {layout.title}, and not plain text.", layout.remedy)


def require_prose(path: Path, remedy_for_records: str) -> None:
    """For a file that is about to be read as running text."""
    head = _head(path)
    if references.OPENING.search(head):
        raise CpTuiError(f"{path} holds references, and not plain text.", remedy_for_records)
    if fasttext.OPENING.match(head):
        raise CpTuiError(f"{path} holds fastText's labelled lines, and not plain text.", remedy_for_records)
    refuse_other_layouts(path)


def _head(path: Path) -> str:
    """A fault in the encoding is left to the file's reader. A pipe is not examined, as that would empty it."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        stripped = (line.strip("\ufeff").strip() for line in file.read(_CHARACTERS_EXAMINED).split("\n"))
    return "".join(f"{line}\n" for line in stripped if line)
