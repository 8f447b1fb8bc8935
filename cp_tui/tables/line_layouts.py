"""Text files whose lines are not each a text. Their own marks tell them apart, and each is either read or named."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.tables import fasttext, references

_CHARACTERS_EXAMINED = 100_000
_NOT_READ = (".enw", ".ovd", ".cgi", ".bib")
_AS_RIS = "Export the references again as RIS, or convert them to RIS with a reference manager such as Zotero."
_AS_ENTITIES = "To mark entities, add --task entities. Otherwise give the text without its tags."
_ENTITY_TAG = r"(?:O|[BIESLU]-\w+)"


class _Layout(NamedTuple):
    title: str
    marks: str  # a pattern for its lines, when they are stripped and the empty ones are left out
    remedy: str


_OTHERS = (
    _Layout("EndNote's tagged references", r"^%0 .+\n%\S ", "In EndNote, export them in the style RefMan (RIS)."),
    _Layout(
        "references in one of Ovid's own formats",
        r"^VN  ?- Ovid Technologies|^<\d+(\. )?>\n([A-Z]{2}  ?- |(Accession Number|Unique Identifier|Title)$)",
        "In Ovid, export them in the format RIS.",
    ),
    _Layout(
        "PubMed's summaries or abstracts for reading",
        r"\A1[.:] .*\n(?:(?!2[.:] ).*\n)*?(?!2[.:] ).*\bPMID: \d",
        "In PubMed, save them in the format PubMed.",
    ),
    _Layout("references in BibTeX", r"\A(?:.*\n){0,3}@\w+ ?\{[^\s,]*,\s*\w+\s*=", _AS_RIS),
    _Layout("RefWorks' tagged references", r"^RT [A-Z].*\n(SR|ID|A1|T1) ", _AS_RIS),
    _Layout("the Cochrane Library's plain text", r"^Record #\d+ of \d+\nID: ", _AS_RIS),
    _Layout("Scopus's plain text", r"\AScopus\nEXPORT DATE:", _AS_RIS),
    _Layout("WebAnno TSV", r"\A#FORMAT=WebAnno", "In INCEpTION or WebAnno, export it as CoNLL 2002 or CoNLL-U."),
    _Layout("a word and its tag on each line", rf"^(?:(?:\S+ +){{1,3}}{_ENTITY_TAG}\n){{5}}", _AS_ENTITIES),
    _Layout("tags in the form word|tag", rf"\A(?:\S+\|{_ENTITY_TAG}\s){{5}}", _AS_ENTITIES),
    _Layout(
        "tags in the form word/tag",
        r"\A(?:[^\s/]+/[^\s/\d]{1,15} ){4,}[^\s/]+/[^\s/\d]{1,15}$",
        "Give the text without its tags, or as CoNLL-U.",
    ),
)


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
    head = _head(path)
    for layout in _OTHERS:
        if re.search(layout.marks, head, re.MULTILINE):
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
