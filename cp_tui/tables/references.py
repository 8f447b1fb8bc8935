"""References with a tagged field on each line: RIS, PubMed and Web of Science, singly or joined into one file.

rispy gives the tags their names. Its parser is not used, since it has no line numbers, drops in silence whatever
lacks a first or a last line, and does not read PubMed.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.text.files import fault, lines

SUFFIXES = (".ris", ".nbib", ".ciw")
# A record's first line and a field after it, in lines with no empty ones between them.
OPENING = re.compile(
    r"^(TY  ?- .*\n[A-Z][A-Z0-9]  ?-|PMID- \d+\n[A-Z]{2,4} {0,2}- |PT [A-Z]\w*\n[A-Z][A-Z0-9] )", re.MULTILINE
)
_START_WITHIN_A_LINE = re.compile(r"(.+?)(TY  - \S*\s*|PMID- \d+\s*)|(ER  ?-.*?)(TY  ?- .*)")
_RETYPED_TAG = re.compile(r"^[A-Z][A-Z0-9][ \xa0]{2}[-–—][ \xa0]")
_TITLE_OR_ABSTRACT = re.compile(r"\s*(TI|T1|AB|N2)\s+-\s|(TI|AB|%T|%X) ")
_OVID_LINK = re.compile(r"Link to the (Ovid Full Text or citation|External Link Resolver):")
# Web of Science ends its file with EF and no line break, so the first line of a joined file may follow that.
_AROUND_RECORDS = re.compile(r"(EF\W*)?(\d+\.|Record #\d+ of \d+|(Provider|Content|Database):.*|FN .*|VR [\d.]+)|EF")
_PLAIN_MARKS = str.maketrans("\xa0–—", " --")
_PUBMED_NAMES = {
    "PMID": "pubmed_id",
    "TI": "title",
    "AB": "abstract",
    "BTI": "book_title",
    "OAB": "other_abstract",
    "AU": "authors",
    "DP": "date",
    "JT": "journal_name",
}


@dataclass(frozen=True)
class _Dialect:
    title: str
    example: str  # of a first line
    start: re.Pattern[str]
    tagged: re.Pattern[str]  # Its groups are a field's tag and its value.
    names: Mapping[str, str]
    is_list: Callable[[str], bool]  # whether each line under this tag is a value of its own
    is_ris: bool = False
    has_an_end: bool = True


@functools.cache
def _dialects() -> list[_Dialect]:
    from rispy import config

    ris = _Dialect(
        "RIS",
        "TY  - JOUR",
        re.compile(r"TY  - "),
        # A line of an abstract may begin as "CI - 95%" does, so one space is enough only after the chief tags.
        re.compile(r"([A-Z][A-Z0-9](?=  )|TY|ER|TI|T1|AB|N2)  ?-(.*)"),
        config.TAG_KEY_MAPPING,
        lambda tag: tag in config.LIST_TYPE_TAGS or tag not in config.TAG_KEY_MAPPING,
        is_ris=True,
    )
    ris_with_one_space = replace(ris, start=re.compile(r"TY - "), tagged=re.compile(r"([A-Z][A-Z0-9])  ?-(.*)"))
    pubmed = _Dialect(
        "PubMed",
        "PMID- 123",
        re.compile(r"PMID- \d"),
        re.compile(r"([A-Z]{4}|[A-Z]{3}(?= )|[A-Z]{2}(?= )) {0,2}-( .*|)"),
        _PUBMED_NAMES,
        lambda tag: False,
        has_an_end=False,
    )
    web_of_science = _Dialect(
        "Web of Science",
        "PT J",
        re.compile(r"PT [A-Z]\w*\s*$"),
        re.compile(r"([A-Z][A-Z0-9])( .*|)"),
        config.WOK_TAG_KEY_MAPPING | {"TI": "title", "PY": "year"},
        lambda tag: tag in (*config.WOK_LIST_TYPE_TAGS, "BE", "C1"),
    )
    return [ris, ris_with_one_space, pubmed, web_of_science]


@dataclass
class _Record:
    dialect: _Dialect
    first_line: int
    lines: list[str]


_Line = tuple[int, str]  # its number in the file, and its text


def read(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields each reference with its first line. Its text is its title and its abstract."""
    passed_over: list[int] = []
    for record in _records(path, passed_over):
        fields = _fields(path, record)
        title = fields.get("title") or fields.get("primary_title") or fields.get("book_title")
        abstract = fields.get("abstract") or fields.get("notes_abstract") or fields.get("other_abstract")
        yield record.first_line, {"text": "\n".join(filter(None, [title, abstract]))} | fields
    if passed_over:
        say(f"Lines that are in no reference, and were left out: {len(passed_over):,}, from line {passed_over[0]} on.")


def _unjoined_lines(path: Path) -> Iterator[_Line]:
    """Where files were joined, a byte-order mark or the earlier file's last line may stand before a record's start."""
    for number, written in enumerate(lines(path), start=1):
        line = _RETYPED_TAG.sub(_as_exported, written.rstrip("\r\n"))
        joined = _START_WITHIN_A_LINE.fullmatch(line) if "TY " in line or "PMID-" in line else None
        parts = filter(None, joined.groups()) if joined else [line]
        for part in parts:
            if not _OVID_LINK.match(part):
                yield number, part.strip("\ufeff\x1a")


def _as_exported(tag: re.Match[str]) -> str:
    """A word processor may have put a dash or no-break spaces after a tag."""
    return tag[0].translate(_PLAIN_MARKS)


def _records(path: Path, passed_over: list[int]) -> Iterator[_Record]:
    """Adds the lines that are in no record to `passed_over`."""
    record: _Record | None = None
    dialect: _Dialect | None = None  # that of the latest record
    outside: list[_Line] = []
    for number, line in _unjoined_lines(path):
        if record and not record.dialect.has_an_end and _is_after(record, line):
            yield record
            record = None
        if record and _is_another_start(record, line):
            raise _damaged(path, record)
        if record:
            if record.dialect.has_an_end and _tag_of(record.dialect, line) == "ER":
                yield record
                record = None
            else:
                record.lines.append(line)
            continue
        begun = _dialect_begun_by(line)
        if not begun:
            outside.append((number, line))
            continue
        own = _place_of_leading_fields(begun, outside)
        passed_over += _strays(path, dialect or begun, outside[:own])
        opening = [*outside[own:], (number, line)]
        record = _Record(begun, opening[0][0], [text for _, text in opening])
        dialect, outside = begun, []
    if not dialect:
        raise CpTuiError(
            f"{path} has no record of RIS, PubMed or Web of Science.",
            "Each must start with a line such as: TY  - JOUR",
        )
    if record and dialect.has_an_end:
        raise _damaged(path, record)
    if record:
        yield record
    passed_over += _strays(path, dialect, outside)


def _dialect_begun_by(line: str) -> _Dialect | None:
    return next((each for each in _dialects() if each.start.match(line)), None)


def _tag_of(dialect: _Dialect, line: str) -> str | None:
    tagged = dialect.tagged.fullmatch(line)
    return tagged[1] if tagged else None


def _is_another_start(record: _Record, line: str) -> bool:
    begun = _dialect_begun_by(line)
    return begun is not None and begun.title == record.dialect.title


def _is_after(record: _Record, line: str) -> bool:
    """For a record that has no last line of its own."""
    if not line or line[0].isspace():
        return False
    if _dialect_begun_by(line):
        return True
    if _tag_of(record.dialect, line):
        return False
    return not record.lines[-1].strip() or bool(_AROUND_RECORDS.fullmatch(line.strip()))


def _place_of_leading_fields(dialect: _Dialect, outside: list[_Line]) -> int:
    """Some programs write RIS fields before TY. They are that record's if no empty line or ER parts them from it."""
    first = len(outside)
    if not dialect.is_ris:
        return first
    for place in reversed(range(len(outside))):
        line = outside[place][1]
        tag = _tag_of(dialect, line)
        if not line.strip() or tag == "ER":
            break
        if tag:
            first = place
    return first


def _strays(path: Path, dialect: _Dialect, outside: list[_Line]) -> list[int]:
    """The numbers of the lines that databases do not usually write between records. None may hold a record's text."""
    found = []
    for number, line in outside:
        if _TITLE_OR_ABSTRACT.match(line):
            raise _lacks_its_start(path, number, dialect)
        if line.strip() and not _AROUND_RECORDS.fullmatch(line.strip()):
            found.append(number)
    return found


def _fields(path: Path, record: _Record) -> dict[str, str]:
    """A tag may repeat, and its values are then joined. Tags that have no name come last."""
    dialect = record.dialect
    parts: dict[str, list[str]] = defaultdict(list)  # each tag's lines, each after the mark that joins it
    counts: Counter[str] = Counter()
    tag = ""
    for line in _without_spacing(record):
        tagged = dialect.tagged.fullmatch(line)
        if tagged:
            tag = tagged[1]
            counts[tag] += 1
            parts[tag] += ["; ", tagged[2].strip()]
        else:
            parts[tag] += ["; " if dialect.is_list(tag) else " ", line.strip()]
    _require_one_record(path, record, counts)
    in_order = sorted(parts, key=lambda each: each not in dialect.names)
    return {dialect.names.get(each, each): "".join(parts[each][1:]) for each in in_order}


def _without_spacing(record: _Record) -> list[str]:
    """In RIS an empty line may part the paragraphs of a field, unless the whole record is spaced out."""
    is_spaced_out = len(record.lines) > 1 and not record.lines[1].strip()
    if record.dialect.is_ris and not is_spaced_out:
        return record.lines
    return [line for line in record.lines if line.strip()]


def _require_one_record(path: Path, record: _Record, counts: Counter[str]) -> None:
    """A second title shows that two records ran together. Only whole RIS records may have titles in two languages."""
    is_whole_ris = record.dialect.is_ris and record.dialect.start.match(record.lines[0])
    if not is_whole_ris and max(counts["TI"], counts["T1"]) > 1:
        raise fault(
            path,
            record.first_line,
            f"this {record.dialect.title} record has two titles, so two records may have run together. "
            f"Start each with a line such as: {record.dialect.example}",
        )


def _damaged(path: Path, record: _Record) -> CpTuiError:
    problem = f"this {record.dialect.title} record is damaged, or lacks its last line, ER."
    return fault(path, record.first_line, f"{problem} Add that line, or export the references again.")


def _lacks_its_start(path: Path, line: int, dialect: _Dialect) -> CpTuiError:
    problem = f"this {dialect.title} record lacks its first line."
    return fault(path, line, f"{problem} Start it with a line such as: {dialect.example}")
