"""A survey's wide layout: a row for each person, and a column for each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from cp_tui.seeding import digest
from cp_tui.tables.grids import Cells, Grid
from cp_tui.tables.understanding import ReadOptions, ReadReport, likely_field, listed
from cp_tui.text.display import counted, shortened
from cp_tui.text.marks import has_blank

QUALTRICS_ROW, _PREVIEW = '{"ImportId"', "Survey Preview"
_QUESTION_LABEL = re.compile(r"^(?:Q?\d+(?:[._]\d+)*[:.)] |[^_\[\]]*[:.?] - )+")
_WORDS_IN_A_FRAGMENT = 3
_COLUMNS_LISTED = 8


def _stimuli(cells: Sequence[str], how: ReadOptions) -> list[int]:
    def is_one(cell: str) -> bool:
        return len(cell.split()) >= _WORDS_IN_A_FRAGMENT if how.fragments else len(cell.split()) > 1 and has_blank(cell)

    return [number for number, cell in enumerate(cells) if is_one(cell)]


def find_header(grids: Sequence[Grid], how: ReadOptions) -> tuple[Grid, int] | None:
    """Finds the only row with blanks, or the one with most fragments, under the delimiter that yields most."""
    found = []
    for grid in grids:
        places = [place for place, cells in enumerate(grid.head) if _stimuli(cells, how)]
        if how.fragments and places:
            counts = [len(_stimuli(grid.head[place], how)) for place in places]
            places = [places[counts.index(max(counts))]]
        if len(places) == 1 and any(map(any, grid.head[places[0] + 1 :])):
            header = grid.head[places[0]]
            found.append(((len(_stimuli(header, how)), len(header) > 1), grid, places[0]))
    return max(found, key=lambda each: each[0])[1:] if found else None


def answers(rows: Iterator[Cells], how: ReadOptions, read_report: ReadReport) -> Iterator[tuple[int, dict[str, str]]]:
    _, header = next(rows)
    stimuli = _stimuli(header, how)
    others = {number: name.strip() for number, name in enumerate(header) if number not in stimuli}
    named = [number for number, name in others.items() if how.field_of(name) == "annotator"]
    person = next(iter(named or [number for number, name in others.items() if likely_field(name, ["annotator"])]), None)
    read_report.fields = ["annotator"]
    read_report.names = {name: "annotator" if number == person else None for number, name in others.items()}
    texts = {number: _QUESTION_LABEL.sub("", header[number].strip()) for number in stimuli}
    empty, people = 0, Counter[str]()
    for line, cells in rows:
        if any(map(str.strip, cells)) and not cells[0].startswith(QUALTRICS_ROW) and _PREVIEW not in cells:
            cells += [""] * (len(header) - len(cells))
            # Another file's row of that number is another person, unless it is the very same row.
            name = f"row {line} ({digest(*cells)[:6]})" if person is None else cells[person]
            people[name.strip()] += 1
            empty += sum(not cells[number].strip() for number in stimuli)
            for number in stimuli:
                if cells[number].strip():
                    yield line, {"text": texts[number], "answer": cells[number], "annotator": name}
    columns = counted(len(stimuli), "sentence column")
    read_report.notes.append(f"Read as a survey, with a row for each person and {columns}:")
    read_report.notes += [f"  {shortened(text, 100)}" for text in islice(texts.values(), _COLUMNS_LISTED)]
    repeated = [name for name, count in people.items() if count > 1]
    if repeated:
        read_report.notes.append(f"Names on several rows, each taken as one person: {listed(repeated)}.")
    if empty:
        read_report.notes.append(
            f"Empty cells, taken as never asked: {empty:,}. Where someone gave no answer, write: no response"
        )
