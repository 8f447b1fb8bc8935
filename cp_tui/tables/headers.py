"""Finding the header of a grid, and reading the rows below it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat, starmap, takewhile, zip_longest
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.tables import surveys
from cp_tui.tables.formulas import unguarded
from cp_tui.tables.grids import OWN_COLUMN, Cells, Grid
from cp_tui.tables.rows import OTHER, Fields
from cp_tui.tables.understanding import (
    LacksAColumn,
    ReadOptions,
    ReadReport,
    lacking_among,
    listed,
    named_twice,
    plain_name,
    suggestion,
)
from cp_tui.text.files import fault, numbered

_OWN_EXPORT = {"item", "task", "revision", "ticked", "unaided"}
_ROWS_EXAMINED = 20
_FENCE = "```"  # Markdown has one above and one below a table that was pasted from a chat.


def read(
    path: Path, ways: Sequence[Grid], required: Sequence[str], how: ReadOptions, read_report: ReadReport
) -> Iterator[Fields]:
    """Finds the header and reads the rows below it. Whatever stands above the header is taken for a title."""
    places = [(grid, place) for grid in ways for place in range(len(grid.head))]
    places.sort(key=lambda each: 0 if each[0].sheet else each[1])
    if "answer" in required and any(set(map(plain_name, grid.head[place])) >= _OWN_EXPORT for grid, place in places):
        raise CpTuiError(f"{path} is a table from `cp-tui export`.", "Only the .jsonl export can be merged.")
    long = _header_among(path, places, required, how)
    found = long or (surveys.find_header(ways, how) if _may_be_a_survey(required, how) else None)
    if not found:
        raise _no_header(path, ways, required, how)
    grid, place = found
    others = [each.sheet for each in ways if each.sheet != grid.sheet and any(map(any, each.head))]
    if others:
        read_report.notes.append(f"Read the sheet {grid.sheet}, and not {listed(others)}. --sheet chooses another.")
    title = [line for line, cells in enumerate(grid.head[:place], start=1) if _width(cells)]
    if title:
        read_report.notes.append(
            f"What stands above the header was taken for a title, and left out: {numbered(title)}."
        )
    if long:
        yield from _long_rows(path, grid, place, how, read_report)
    else:
        yield from starmap(Fields, surveys.answers(grid.rows_from(place), how, read_report))
    read_report.notes += grid.notes


def _header_among(
    path: Path, places: Sequence[tuple[Grid, int]], required: Sequence[str], how: ReadOptions
) -> tuple[Grid, int] | None:
    """The first row with the required names, in the first sheet where that cannot be a row of data."""
    firsts: dict[str, tuple[Grid, int]] = {}
    for grid, place in places:
        if grid.sheet not in firsts and not lacking_among(required, how.fields_of(grid.head[place])):
            firsts[grid.sheet] = grid, place
    sound = [(grid, place) for grid, place in firsts.values() if not _may_be_data(grid.head, place, how)]
    for grid, place in sound:
        if not _continues(grid.head[:place], grid.head[place]):  # A codebook has the names one below another.
            return grid, place
    if sound:
        return sound[0]
    if not firsts or "text" in how.columns:
        return next(iter(firsts.values()), None)
    grid, place = next(iter(firsts.values()))
    name = next(cell.strip() for cell in grid.head[place] if not lacking_among(["text"], [how.field_of(cell)]))
    first = next(cells for cells in grid.head if _width(cells))
    raise LacksAColumn(
        f"Line {place + 1} of {path} has a cell '{name}', but may be a row of data, since one above it is as wide.",
        f"The first row has: {listed(first)}. Name the column of texts with --columns text=NAME. If line {place + 1} "
        "is the header, delete the lines above it.",
    )


def _width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _may_be_data(head: Sequence[Sequence[str]], place: int, how: ReadOptions) -> bool:
    """Whether a row that names only one field continues a table. A title is narrower, or an empty row sets it off."""
    if len(set(filter(None, how.fields_of(head[place])))) > 1:
        return False
    is_double_spaced = not any(map(_width, head[place + 1 : place + 2]))
    above = head[:place] if is_double_spaced else list(takewhile(_width, reversed(head[:place])))
    return _continues(above, head[place])


def _continues(above: Sequence[Sequence[str]], row: Sequence[str]) -> bool:
    """Whether the rows above have the shape of a table that this one belongs to."""
    filled = [cells for cells in above if _width(cells) and not cells[0].startswith(("# ", _FENCE))]
    if _width(row) == 1:
        return len(filled) > 1
    return any(_width(cells) >= _width(row) and sum(map(bool, cells)) > 1 for cells in filled)


def _may_be_a_survey(required: Sequence[str], how: ReadOptions) -> bool:
    return "answer" in required and not how.more_fields


def _no_header(path: Path, ways: Sequence[Grid], required: Sequence[str], how: ReadOptions) -> CpTuiError:
    firsts = (next((cells for cells in grid.head if any(map(str.strip, cells))), []) for grid in ways)
    first = [cell.strip() for cell in max(firsts, key=len, default=[])]
    lacking = lacking_among(required, how.fields_of(first))
    surveys_need = "\nA survey needs a row for each person, under sentences with blanks."
    names = ({"text": "question"} if "context" in how.more_fields else {}) | dict(how.columns)
    wanted = " and ".join(f"'{names.get(own, own)}'" for own in required)
    return LacksAColumn(
        f"The first row of {path} must name the columns, and among the names must be {wanted}.",
        f"It has: {listed(first) or 'nothing'}. If that is a row of data, add a header above it, with a name for each "
        "column. If those are the names, say which to read with "
        f"{suggestion(first, lacking) or f'--columns {(lacking or required)[0]}=NAME'}"
        + (surveys_need if _may_be_a_survey(required, how) else ""),
    )


def _has_row_names(header: Sequence[str], rows: Sequence[Cells], is_quoted: bool) -> bool:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    names = {cells[0] for _, cells in rows if len(cells) == len(header) + 1 and (is_quoted or cells[0].isdecimal())}
    return len(names) == len(rows) > 1 and (len(header) > 1 or all(map(str.isdecimal, names)))


def _more_header_rows(header: Sequence[str], rows: Sequence[Cells]) -> int:
    """Qualtrics puts the questions in a second row, and as a rule their ids in a third."""
    if len(rows) > 1 and any(cell.startswith(surveys.QUALTRICS_ROW) for cell in rows[1][1]):
        return 2
    return int(bool(rows) and ("ResponseId", "Response ID") in zip(header, rows[0][1], strict=False))


def _body(grid: Grid, place: int, read_report: ReadReport) -> tuple[Cells, Iterator[Cells]]:
    rows = grid.rows_from(place)
    (line, header), first = next(rows), list(islice(rows, _ROWS_EXAMINED if len(grid.head) > 1 else 0))
    if not grid.sheet and _has_row_names(header, [each for each in first if each[1]], grid.quoted[place]):
        header = ["", *header]
    more = _more_header_rows(header, first)
    if more:
        left_out = numbered([number for number, _ in first[:more]])
        read_report.notes.append(f"Qualtrics' further headers were left out: {left_out}.")
    rows = chain(first[more:], rows)
    if OWN_COLUMN in header and not grid.sheet:
        return (line, [*map(unguarded, header)]), ((at, [*map(unguarded, cells)]) for at, cells in rows)
    return (line, header), rows


def _other_names(header: Sequence[str], fields: Sequence[str | None], read_report: ReadReport) -> list[str]:
    first_places = {name: place for place, name in reversed(list(enumerate(header)))}
    return [
        OTHER + name.strip() + (f"_{place + 1}" if first_places[name] < place else "")
        if name.strip() and own not in read_report.fields
        else ""
        for place, (name, own) in enumerate(zip(header, fields, strict=True))
    ]


def _long_rows(path: Path, grid: Grid, place: int, how: ReadOptions, read_report: ReadReport) -> Iterator[Fields]:
    (line, header), rows = _body(grid, place, read_report)
    fields, plain = how.fields_of(header), list(map(plain_name, header))
    read_report.names.update(zip(map(str.strip, header), fields, strict=True))
    twice = [own for own, count in Counter(fields).items() if count > 1 and own and read_report.uses(own)]
    if twice:
        names = [name for name, own in zip(header, fields, strict=True) if own == twice[0]]
        raise fault(path, line, named_twice(twice[0], names))
    others, repeats = _other_names(header, fields, read_report), []
    named = max(number for number, name in enumerate(header, start=1) if name.strip())
    may_join_lines = path.suffix.lower() in (".tsv", ".txt") and not grid.quoted[place]
    is_fenced = any(cells and cells[0].startswith(_FENCE) for cells in grid.head[:place])
    for line, cells in rows:
        if is_fenced and cells == [_FENCE]:
            continue
        found = {key: cell for key, cell in zip(fields, cells, strict=False) if key}
        found |= {key: cell for key, cell in zip(others, chain(cells, repeat("")), strict=False) if key}
        is_header = len(cells) == len(header) and all(map(str.__eq__, map(plain_name, cells), plain))
        if not grid.sheet and len(cells) > len(header) and any(map(str.strip, cells[named:])):
            read_report.faults.add(
                line, f"more cells than the header has. Quote any cell that holds {grid.delimiter!r}."
            )
        elif may_join_lines and (joined := len(found.get("text", "").strip().splitlines())) > 1:
            problem = f"a quotation mark opens here and closes on line {line + joined - 1}, which would join the lines."
            read_report.faults.add(line, f"{problem} Close it on each line, or save the file as CSV.")
        elif is_header and (named > 1 or not how.more_fields):  # In one column of whole texts, it may be a text.
            repeats.append(line)
        elif any(map(str.strip, cells)) or (how.keeps_empty_texts and cells == [""] and not grid.sheet):
            yield Fields(line, found, [*zip_longest(header, cells, fillvalue="")] if how.more_fields else ())
    read_report.notes += [f"The header is repeated on {numbered(repeats)}, which was left out."] if repeats else []
