"""Reading the rows of any table or text file, as people and their programs save them."""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.tables import grids, headers, records, squad
from cp_tui.tables.cells import as_text
from cp_tui.tables.grids import Grid
from cp_tui.tables.rows import OTHER, UNSTORABLE, Fields, FileRow
from cp_tui.tables.understanding import (
    LABEL,
    LacksAColumn,
    ReadOptions,
    ReadReport,
    likely_field,
    listed,
    plain_name,
    suggestion,
)
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text import conllu
from cp_tui.text.files import fault, lines
from cp_tui.text.marks import with_final_blank

_WORKBOOKS = (".xlsx", ".xlsm")


def read(path: Path, required: Sequence[str], how: ReadOptions, read_report: ReadReport) -> Iterator[FileRow]:
    """Rows that are not empty, one at a time. A file with no columns leaves `read_report.names` empty.

    After the last row it raises all of `read_report.faults`, which has any that the caller added meanwhile.
    """
    name = "Standard input" if str(path) == "-" else str(path)
    if how.sheet is not None and path.suffix.lower() not in _WORKBOOKS:
        raise CpTuiError(f"{name} is no workbook, so it has no sheets.", "Leave out --sheet.")
    further = [f"text+{place}" for place in range(1, len(how.joined))]
    for line, cells, written in _fields(path, required, how, read_report):
        if any(own in cells for own in further):
            cells["text"] = "\n".join(filter(str.strip, (cells.get(own, "") for own in ("text", *further))))
        try:
            cells |= {"text": with_final_blank(cells.get("text", ""))} if how.fragments else {}
        except CpTuiError as error:
            read_report.faults.add(line, error)
        else:
            yield FileRow(name, line, cells, written)
    read_report.faults.raise_any(name)
    is_joined = how.joined and plain_name(how.columns["text"]) not in map(plain_name, read_report.names)
    wanted = [*how.columns.items(), *(zip(further, how.joined[1:], strict=True) if is_joined else ())]
    unknown = [name for own, name in wanted if own not in read_report.names.values()]
    if unknown:
        has = listed([*read_report.names]) or "none"
        raise LacksAColumn(f"{name} has no column '{unknown[0]}'.", f"It has: {has}.")


def _fields(path: Path, required: Sequence[str], how: ReadOptions, read_report: ReadReport) -> Iterator[Fields]:
    suffix = ".txt" if str(path) == "-" else path.suffix.lower()
    if suffix in conllu.SUFFIXES and "answer" not in required:
        yield from (Fields(each.first_line, {"text": each.query().text}) for each in conllu.read(path))
    elif suffix == ".json" and "context" in how.more_fields:
        read_report.names.update(question="text", context="context", answer="label")
        for number, each in enumerate(squad.read(path), start=1):
            answer = (each.answer[1] or NO_ANSWER) if each.answer else ""
            yield Fields(number, {"text": each.question, "context": each.context, "label": answer})
    elif named := records.read(path, read_report.faults):
        yield from _record_fields(path, named, required, how, read_report)
    elif suffix in _WORKBOOKS:
        from cp_tui.tables import workbooks

        yield from headers.read(path, workbooks.sheets(path, how.sheet), required, how, read_report)
    elif suffix in (".csv", ".tsv", ".txt"):
        rest = lines(path)
        head = list(islice(rest, 1 if str(path) == "-" else grids.HEAD_LINES))  # A pipe must not wait for more.
        ways = grids.of_text(path, head, rest)
        if suffix == ".txt" and "answer" not in required and not _starts_as_a_table(ways, how):
            from cp_tui.text.prose import paragraphs

            found = paragraphs(enumerate(chain(head, rest), start=1), bool(how.wrapped))
            yield from (Fields(line, {"text": text}) for line, text in found)
        else:
            yield from headers.read(path, ways, required, how, read_report)
    else:
        raise CpTuiError(f"Cannot read {path}. Save it as .txt, .csv, .tsv, .xlsx, .jsonl or .parquet.")


def _starts_as_a_table(ways: Sequence[Grid], how: ReadOptions) -> bool:
    """Whether a .txt file has a header. Prose may have "text" between commas, but seldom only short names."""
    for grid in ways:
        for place, cells in enumerate(cells for cells in grid.head if any(map(str.strip, cells))):
            names_only = all(re.fullmatch(r"[\w #()-]{0,40}", cell.strip()) and "__" not in cell for cell in cells)
            may_be_header = (not place and names_only) or (grid.delimiter == "\t" and len(cells) > 1)
            renamed = not place and len(cells) > 1 and names_only and likely_field(cells[0], ["text"])
            if (may_be_header and "text" in map(how.field_of, cells)) or renamed:
                return True
    return False


def _with_options_apart(given: dict[str, object]) -> dict[str, object]:
    found = dict(given)
    for name, value in given.items():
        if plain_name(name) in ("options", "choices", "endings") and isinstance(value, list):
            del found[name]
            found |= {f"option{number}": option for number, option in enumerate(value, start=1)}
    return found


def _one_value(own: str, value: object, several: bool) -> str:
    """doccano writes a label as a list of one, and no label as an empty list."""
    if own == LABEL and isinstance(value, list) and several:
        return "|".join(_one_value(own, each, False) for each in value)
    if own == LABEL and isinstance(value, list):
        if len(value) > 1:
            raise CpTuiError("it has several labels, and a row takes one.", "For any number, add --several.")
        value = next(iter(value), None)
    text = as_text(value)
    if isinstance(value, list | dict) or (isinstance(value, bool) and own != LABEL) or UNSTORABLE.search(text):
        raise CpTuiError(f"'{own}' must be one string or number.")
    return text


def _lacks(path: Path, number: int, given: dict[str, object], lacking: Sequence[str]) -> CpTuiError:
    within = (f"{name}.{own}" for name, it in given.items() if isinstance(it, dict) for own in lacking if own in it)
    option = suggestion(given, lacking) or f"--columns {lacking[0]}={next(within, 'NAME')}"
    return LacksAColumn(fault(path, number, f"there is no '{lacking[0]}' field, only {listed([*given])}. Try {option}"))


def _record_fields(
    path: Path, found: records.Records, required: Sequence[str], how: ReadOptions, read_report: ReadReport
) -> Iterator[Fields]:
    field_of, paths, seen = (
        functools.cache(how.field_of),
        [it for it in how.columns.values() if "." in it],
        set[object](),
    )
    used = read_report.fields
    for number, written in found:
        given = _with_options_apart(written) if "option1" in how.more_fields else written
        given = {name: it for name in paths if (it := records.nested(written, name)) is not None} | given
        fields = {name: field_of(name) for name in given}
        read_report.names.update(fields)
        seen.update(fields.values())
        if given and (lacking := [own for own in required if own not in seen]):
            raise _lacks(path, number, given, lacking)
        cells = None
        with read_report.faults.on_line(number):
            present = [(name, own, given[name]) for name, own in fields.items() if given[name] is not None]
            cells = {
                own: _one_value(own, it, how.several) if own in used else as_text(it) for _, own, it in present if own
            } | {OTHER + name: as_text(it) for name, own, it in present if own not in used}
        if cells is not None:
            yield Fields(number, cells, [*written.items()])
