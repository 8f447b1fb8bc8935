"""Reading rows from text, CSV, TSV, JSONL and .xlsx files, as people and spreadsheets save them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat, starmap, zip_longest
from pathlib import Path
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.tables import grids, squad, surveys
from cp_tui.tables.grids import Cells, Grid
from cp_tui.tables.understanding import FIELDS, ReadOptions, Understood, likely_field, listed, plain_name, suggestion
from cp_tui.tasks import Task
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text import conllu
from cp_tui.text.files import fault, lines
from cp_tui.text.marks import with_final_blank

_OWN_EXPORT = {"item", "task", "revision", "ticked", "unaided"}
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_OTHER = "other:"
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
        return {name.removeprefix(_OTHER): cell.strip() for name, cell in self.cells.items() if name.startswith(_OTHER)}

    def text_for(self, task: Task, understood: Understood) -> str | Sequence[str]:
        return task.scope.written([self[name] for name in task.scope.fields], bool(understood.names))

    def fault(self, problem: object) -> CpTuiError:
        return fault(self.file, self.line, problem)


def read(path: Path, required: Sequence[str], how: ReadOptions, understood: Understood) -> Iterator[FileRow]:
    """Rows that are not empty, one at a time. A file with no columns leaves `understood.names` empty."""
    name = "Standard input" if str(path) == "-" else str(path)
    for line, cells, written in _fields(path, required, how, understood):
        try:
            cells |= {"text": with_final_blank(cells.get("text", ""))} if how.fragments else {}
        except CpTuiError as error:
            raise fault(name, line, error) from error
        yield FileRow(name, line, cells, written)
    if unknown := [name for own, name in how.columns.items() if own not in understood.names.values()]:
        raise CpTuiError(f"{name} has no column '{unknown[0]}'.", f"It has: {listed([*understood.names]) or 'none'}.")


def _fields(path: Path, required: Sequence[str], how: ReadOptions, understood: Understood) -> Iterator[Fields]:
    suffix = ".txt" if str(path) == "-" else path.suffix.lower()
    if suffix in conllu.SUFFIXES and "answer" not in required:
        yield from (Fields(each.first_line, {"text": each.query().text}) for each in conllu.read(path))
    elif suffix == ".json" and "context" in how.more_fields:
        understood.names.update(question="text", context="context", answer="label")
        for number, each in enumerate(squad.read(path), start=1):
            answer = (each.answer[1] or NO_ANSWER) if each.answer else ""
            yield Fields(number, {"text": each.question, "context": each.context, "label": answer})
    elif suffix in (".jsonl", ".ndjson"):
        yield from _json_fields(path, required, how, understood)
    elif suffix in (".xlsx", ".xlsm"):
        with grids.of_workbook(path) as sheets:
            yield from _table(path, sheets, required, how, understood)
    elif suffix in (".csv", ".tsv", ".txt"):
        rest = lines(path)
        head = list(islice(rest, 1 if str(path) == "-" else grids.HEAD_LINES))  # A pipe must not wait for more.
        ways = grids.of_text(path, head, rest)
        if suffix == ".txt" and "answer" not in required and not _starts_as_a_table(ways, how):
            from cp_tui.text.prose import paragraphs

            found = paragraphs(enumerate(chain(head, rest), start=1), bool(how.wrapped))
            yield from (Fields(line, {"text": text}) for line, text in found)
        else:
            yield from _table(path, ways, required, how, understood)
    else:
        raise CpTuiError(f"Cannot read {path}. Save it as .txt, .csv, .tsv, .xlsx or .jsonl.")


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


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines(path), start=1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise fault(str(path), number, "this is not JSON. Put one whole object on each line.") from error
            if not isinstance(value, dict):
                raise fault(str(path), number, "each line must be a JSON object.")
            yield number, value


def _with_options_apart(given: dict[str, object]) -> dict[str, object]:
    found = dict(given)
    for name, value in given.items():
        if plain_name(name) in ("options", "choices", "endings") and isinstance(value, list):
            del found[name]
            found |= {f"option{number}": option for number, option in enumerate(value, start=1)}
    return found


def _json_fields(path: Path, required: Sequence[str], how: ReadOptions, understood: Understood) -> Iterator[Fields]:
    for number, written in json_objects(path):
        given = _with_options_apart(written) if "option1" in how.more_fields else written
        understood.names.update(fields := {name: how.field_of(name) for name in given})
        if given and (lacking := [own for own in required if own not in understood.names.values()]):
            option = suggestion(given, lacking) or f"--columns {lacking[0]}=NAME"
            raise fault(path, number, f"there is no '{lacking[0]}' field, only {listed([*given])}. Try {option}")
        cells = {own: given[name] for name, own in fields.items() if own and given[name] is not None}
        for own, value in cells.items():
            if isinstance(value, bool | list | dict) or UNSTORABLE.search(str(value)):
                raise fault(str(path), number, f"'{own}' must be one string or number.")
        others = {
            _OTHER + name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in given.items()
            if fields[name] not in understood.fields and value is not None
        }
        yield Fields(number, {own: str(value) for own, value in cells.items()} | others, [*written.items()])


def _table(
    path: Path, ways: Sequence[Grid], required: Sequence[str], how: ReadOptions, understood: Understood
) -> Iterator[Fields]:
    """Finds the header and reads the rows below it. Whatever stands above the header is taken for a title."""
    places = [(grid, place) for grid in ways for place in range(len(grid.head))]
    places.sort(key=lambda each: 0 if each[0].sheet else each[1])
    if "answer" in required and any(set(map(plain_name, grid.head[place])) >= _OWN_EXPORT for grid, place in places):
        raise CpTuiError(f"{path} is a table from `cp-tui export`.", "Only the .jsonl export can be merged.")
    long = next((each for each in places if set(required) <= set(map(how.field_of, each[0].head[each[1]]))), None)
    if not (found := long or (surveys.find_header(ways, how) if _may_be_a_survey(required, how) else None)):
        raise _no_header(path, ways, required, how)
    grid, place = found
    if others := [each.sheet for each in ways if each.sheet != grid.sheet and any(map(any, each.head))]:
        understood.notes.append(f"Read the sheet {grid.sheet}, and not {listed(others)}.")
    rows = grid.rows_from(place)
    if long:
        yield from _long_rows(path, grid, rows, how, understood)
    else:
        yield from starmap(Fields, surveys.answers(rows, how, understood))


def _may_be_a_survey(required: Sequence[str], how: ReadOptions) -> bool:
    return "answer" in required and not how.more_fields


def _no_header(path: Path, ways: Sequence[Grid], required: Sequence[str], how: ReadOptions) -> CpTuiError:
    firsts = (next((cells for cells in grid.head if any(map(str.strip, cells))), []) for grid in ways)
    first = [cell.strip() for cell in max(firsts, key=len, default=[])]
    lacking = [own for own in required if own not in map(how.field_of, first)]
    surveys_need = "\nA survey needs a row for each person, under sentences with blanks."
    wanted = " and ".join(how.columns.get(own, own) for own in required)
    return CpTuiError(
        f"{path} has no header row that names the columns {wanted}.",
        f"Its first line has: {listed(first) or 'nothing'}. For other names, add "
        f"{suggestion(first, lacking) or '--columns FIELD=NAME'}"
        + (surveys_need if _may_be_a_survey(required, how) else ""),
    )


def _long_rows(
    path: Path, grid: Grid, rows: Iterator[Cells], how: ReadOptions, understood: Understood
) -> Iterator[Fields]:
    line, header = next(rows)
    fields = [how.field_of(name) for name in header]
    understood.names.update(zip(map(str.strip, header), fields, strict=True))
    if twice := [own for own in (*FIELDS, *how.more_fields) if fields.count(own) > 1]:
        raise fault(str(path), line, f"the column '{twice[0]}' appears twice.")
    others = [
        _OTHER + name.strip() + (f"_{place + 1}" if name in header[:place] else "")
        if name.strip() and own not in understood.fields
        else ""
        for place, (name, own) in enumerate(zip(header, fields, strict=True))
    ]
    named = max(number for number, name in enumerate(header, start=1) if name.strip())
    for line, cells in rows:
        if not grid.sheet and len(cells) > len(header) and any(map(str.strip, cells[named:])):
            raise fault(path, line, f"more cells than the header has. Quote any cell that holds {grid.delimiter!r}.")
        found = {key: cell for key, cell in zip(fields, cells, strict=False) if key}
        found |= {key: cell for key, cell in zip(others, chain(cells, repeat("")), strict=False) if key}
        if path.suffix.lower() in (".tsv", ".txt") and (joined := len(found.get("text", "").strip().splitlines())) > 1:
            problem = f"a quotation mark opens here and closes {joined - 1} lines later, which would join the lines."
            raise fault(path, line, f"{problem} Close it on each line, or save the file as CSV.")
        if any(map(str.strip, cells)) and list(map(plain_name, cells)) != list(map(plain_name, header)):
            yield Fields(line, found, [*zip_longest(header, cells, fillvalue="")] if how.more_fields else ())
