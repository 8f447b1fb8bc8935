"""Finding a command's fields in records, which name their own."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.tables import records
from cp_tui.tables.cells import as_text
from cp_tui.tables.rows import OTHER, Fields, require_storable
from cp_tui.tables.understanding import (
    LABEL,
    TOKENS,
    LacksAColumn,
    ReadOptions,
    ReadReport,
    lacking_among,
    listed,
    named_twice,
    plain_name,
    suggestion,
)
from cp_tui.text.files import fault

_RECORDS_EXAMINED = 10_000  # One of them must have each required field.
_Record = tuple[int, dict[str, Any], dict[str, Any]]  # its line, its values by name, and all of it as it was written


def read(
    path: Path, found: records.Records, required: Sequence[str], how: ReadOptions, read_report: ReadReport
) -> Iterator[Fields]:
    named = _with_names_noted(found, how, read_report)
    first = []
    for record in islice(named, _RECORDS_EXAMINED):
        first.append(record)
        if not lacking_among(required, read_report.names.values()):
            break
    else:
        _refuse_for_a_lacking_field(path, first, lacking_among(required, read_report.names.values()))
    for line, given, written in chain(first, named):
        fields = None
        with read_report.faults.on_line(line):
            fields = Fields(line, _cells(given, how, read_report), [*written.items()], _values(given, read_report))
        if fields:
            yield fields


def _with_names_noted(found: records.Records, how: ReadOptions, read_report: ReadReport) -> Iterator[_Record]:
    paths = [part.strip() for name in how.columns.values() for part in name.split("+") if "." in part]
    for line, written in found:
        given = _with_options_apart(written) if "option1" in how.more_fields else written
        given = _nested_values(written, paths) | given
        if not given.keys() <= read_report.names.keys():
            names = list({**read_report.names, **given})
            read_report.names.update(zip(names, how.fields_of(names), strict=True))
        yield line, given, written


def _nested_values(record: dict[str, Any], paths: Sequence[str]) -> dict[str, object]:
    found = {path: records.nested(record, path) for path in paths}
    if "annotations" in record and "data.text" not in paths:  # Label Studio keeps a task's text there.
        found["text"] = records.nested(record, "data.text")
    return {name: value for name, value in found.items() if value is not None}


def _with_options_apart(given: dict[str, object]) -> dict[str, object]:
    found = dict(given)
    for name, value in given.items():
        if plain_name(name) in ("options", "choices", "endings") and isinstance(value, list):
            del found[name]
            found |= {f"option{number}": option for number, option in enumerate(value, start=1)}
    return found


def _refuse_for_a_lacking_field(path: Path, first: Sequence[_Record], lacking: Sequence[str]) -> None:
    """A file of nothing but empty records is left for the command to describe."""
    for line, given, _ in first:
        if given:
            objects = {name: value for name, value in given.items() if isinstance(value, dict)}
            within = (f"{name}.{own}" for name, value in objects.items() for own in lacking if own in value)
            option = suggestion(given, lacking) or f"--columns {lacking[0]}={next(within, 'NAME')}"
            problem = f"there is no '{lacking[0]}' field, only {listed([*given])}. Try {option}"
            raise LacksAColumn(fault(path, line, problem))


def _values(given: dict[str, Any], read_report: ReadReport) -> dict[str, object]:
    return {read_report.names[name] or OTHER + name: value for name, value in given.items() if value is not None}


def _cells(given: dict[str, Any], how: ReadOptions, read_report: ReadReport) -> dict[str, str]:
    """Only a field that the command uses can be at fault."""
    cells: dict[str, str] = {}
    for name, value in given.items():
        own = read_report.names[name]
        if value is None:
            continue
        if own and read_report.uses(own):
            cell = _as_one_cell(own, value, how)
            if cells.setdefault(own, cell) != cell:
                raise CpTuiError(named_twice(own, [each for each in given if read_report.names[each] == own]))
        else:
            cells[OTHER + name] = as_text(value)
            if own:
                cells[own] = cells[OTHER + name]
    return cells


def _as_one_cell(own: str, value: object, how: ReadOptions) -> str:
    if own == TOKENS or (own == LABEL and (how.several or how.marks_text)):
        return as_text(value)
    if own == LABEL and isinstance(value, list):  # doccano writes a list of one, and for no label an empty list.
        if len(value) > 1:
            raise CpTuiError("it has several labels, and a row takes one.", "For any number, add --several.")
        value = next(iter(value), None)
    field = own.partition("+")[0]
    if isinstance(value, list | dict) or (isinstance(value, bool) and own != LABEL):
        raise CpTuiError(
            f"'{field}' must be one string or number.", f"For a value inside it, add --columns {field}=NAME.PART"
        )
    return require_storable(as_text(value), field)
