"""Reading the rows of any table or text file, as people and their programs save them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.tables import grids, headers, record_fields, records, squad
from cp_tui.tables.grids import Grid
from cp_tui.tables.rows import Fields, FileRow
from cp_tui.tables.understanding import (
    LABEL,
    LacksAColumn,
    ReadOptions,
    ReadReport,
    likely_field,
    listed,
    plain_name,
)
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text import conllu
from cp_tui.text.files import lines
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
    if path.suffix.lower() == ".parquet" and path.is_file():
        read_report.class_names = _class_names(path, how)
    for line, cells, written, values in _fields(path, required, how, read_report):
        if any(own in cells for own in further):
            cells["text"] = "\n".join(filter(str.strip, (cells.get(own, "") for own in ("text", *further))))
        try:
            cells |= {"text": with_final_blank(cells.get("text", ""))} if how.fragments else {}
        except CpTuiError as error:
            read_report.faults.add(line, error)
        else:
            yield FileRow(name, line, cells, written, values)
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
    elif "context" in how.more_fields and (questions := squad.read(path)) is not None:
        yield from _squad_fields(path, questions, read_report)
    elif named := records.read(path, read_report.faults):
        yield from record_fields.read(path, named, required, how, read_report)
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


def _squad_fields(path: Path, questions: Sequence[squad.SquadQuestion], read_report: ReadReport) -> Iterator[Fields]:
    read_report.names.update(question="text", context="context", answer=LABEL)
    for number, each in enumerate(questions, start=1):
        asked, words = each.source["asked"], ""
        try:
            answer = read_report.uses(LABEL) and squad.first_answer(asked.get("answers"), asked.get("is_impossible"))
        except CpTuiError as error:
            raise CpTuiError(f"{path}, question {each.name}: {error}") from error
        if answer:
            words = answer.words or NO_ANSWER
        yield Fields(number, {"text": each.question, "context": each.context, LABEL: words})


def _class_names(path: Path, how: ReadOptions) -> dict[str, tuple[str, ...]]:
    from cp_tui.tables import parquet_files

    return {how.field_of(name) or plain_name(name): it for name, it in parquet_files.class_names(path).items()}
