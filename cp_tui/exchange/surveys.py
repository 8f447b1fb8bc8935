"""A survey's wide layout: a row for each person, and a column for each sentence."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cp_tui.exchange.grids import Cells, Grid
from cp_tui.exchange.understanding import How, Understood, likely_field
from cp_tui.text.display import counted, shortened
from cp_tui.text.marks import has_blank

_QUALTRICS_ROW = '{"ImportId"'


def _stimuli(cells: Sequence[str]) -> list[int]:
    return [number for number, cell in enumerate(cells) if len(cell.split()) > 1 and has_blank(cell)]


def find_header(grids: Sequence[Grid]) -> tuple[Grid, int] | None:
    """The only row with blanks in it, under the delimiter that parts the most of them."""
    found = []
    for grid in grids:
        places = [place for place, cells in enumerate(grid.head) if _stimuli(cells)]
        if len(places) == 1 and any(map(any, grid.head[places[0] + 1 :])):
            header = grid.head[places[0]]
            found.append(((len(_stimuli(header)), len(header) > 1), grid, places[0]))
    return max(found, key=lambda each: each[0])[1:] if found else None


def answers(
    path: Path, rows: Iterator[Cells], how: How, understood: Understood
) -> Iterator[tuple[int, dict[str, str]]]:
    _, header = next(rows)
    stimuli = _stimuli(header)
    others = {number: name.strip() for number, name in enumerate(header) if number not in stimuli}
    named = [number for number, name in others.items() if how.field_of(name) == "annotator"]
    person = next(iter(named or [number for number, name in others.items() if likely_field(name, ["annotator"])]), None)
    understood.fields = ["annotator"]
    understood.names = {name: "annotator" if number == person else None for number, name in others.items()}
    empty = 0
    for line, cells in rows:
        if any(map(str.strip, cells)) and not cells[0].startswith(_QUALTRICS_ROW):
            cells += [""] * (len(header) - len(cells))
            name = f"row {line} of {shortened(path.stem, 40)}" if person is None else cells[person]
            empty += sum(not cells[number].strip() for number in stimuli)
            for number in stimuli:
                if cells[number].strip():
                    yield line, {"text": header[number], "answer": cells[number], "annotator": name}
    understood.notes.append(
        f"Read as a survey, with a row for each person and {counted(len(stimuli), 'sentence column')}."
    )
    if empty:
        understood.notes.append(
            f"Empty cells, taken as never asked: {empty:,}. Where someone gave no answer, write: no response"
        )
