"""References in RIS, as bibliographic databases export them, singly or joined into one file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.text.files import fault, lines

_Line = tuple[int, str]  # its number in the file, and its text
_AS_WRITTEN = {"enforce_list_tags": False, "delimiter_tags_mapping": {}}  # Any tag may repeat, and none is divided.
_START = re.compile(r"TY  ?- ")
_END = re.compile(r"ER  ?-")
_TEXT_FIELD = re.compile(r"(TI|T1|AB|N2)  ?- ")
_START_WITHIN_A_LINE = re.compile(r"(.+?)(TY  - \S*\s*)|(ER  ?-.*?)(TY  ?- .*)")


def is_ris(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() == ".ris"
    first = next((line for line in lines(path) if line.strip()), "")
    return bool(_START.match(first))


def read(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields each reference with its first line. Its text is its title and its abstract."""
    before, *records = _split_at_starts(path)
    if not records:
        raise CpTuiError(f"{path} has no RIS record.", "Each must start with a line such as: TY  - JOUR")
    _refuse_a_record_without_a_start(path, before, is_last=False)
    for record in records:
        fields = _fields(path, record)
        end = next(place for place, (_, line) in enumerate(record) if _END.match(line))
        _refuse_a_record_without_a_start(path, record[end + 1 :], is_last=record is records[-1])
        title = fields.get("title") or fields.get("primary_title")
        abstract = fields.get("abstract") or fields.get("notes_abstract")
        yield record[0][0], {"text": "\n".join(filter(None, [title, abstract]))} | fields


def _unjoined_lines(path: Path) -> Iterator[_Line]:
    """Where files were joined, a byte-order mark or the earlier file's last line may stand before a record's start."""
    for number, written in enumerate(lines(path), start=1):
        line = written.rstrip("\r\n").lstrip("\ufeff")
        joined = _START_WITHIN_A_LINE.fullmatch(line)
        parts = filter(None, joined.groups()) if joined else [line]
        for part in parts:
            yield number, part


def _split_at_starts(path: Path) -> list[list[_Line]]:
    """The first group has any lines before the first record."""
    groups: list[list[_Line]] = [[]]
    for number, line in _unjoined_lines(path):
        if _START.match(line):
            groups.append([])
        groups[-1].append((number, line))
    return groups


def _refuse_a_record_without_a_start(path: Path, outside: list[_Line], is_last: bool) -> None:
    """The parser passes over whatever lies between records, and would drop such a record in silence."""
    texts = [number for number, line in outside if _TEXT_FIELD.match(line)]
    has_an_end = any(_END.match(line) for _, line in outside)
    if texts and (has_an_end or is_last):
        raise fault(path, texts[0], "this RIS record lacks its first line. Start it with a line such as: TY  - JOUR")


def _fields(path: Path, record: list[_Line]) -> dict[str, str]:
    import rispy

    try:
        (found,) = rispy.loads("".join(f"{line}\n" for _, line in record), **_AS_WRITTEN)
    except (ValueError, KeyError, OSError) as error:
        raise fault(path, record[0][0], "this RIS record is damaged, or lacks its last line, ER.") from error
    found |= found.pop("unknown_tag", {})
    return {name: "; ".join(value) if isinstance(value, list) else value for name, value in found.items()}
