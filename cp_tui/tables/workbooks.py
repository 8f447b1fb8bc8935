"""The cells of a workbook, as text. calamine reads their values, and the file's XML says what it leaves out."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_typed_text
from cp_tui.tables.grids import HEAD_LINES, Cells, Grid
from cp_tui.tables.understanding import listed, plain_name

_PADDED = re.compile(r"0{2,}(?:\\?[- ]0+)*")  # a number format such as 00000, or 000-0000
_REFERENCE = re.compile(r"([A-Z]+)([0-9]+)")
_MOST_CELLS = 20_000_000  # calamine holds the whole rectangle that a sheet's cells span.


def sheets(path: Path, wanted: str | None) -> list[Grid]:
    """A grid for the wanted sheet, or else for each that is in view. A formula gives the value that was last saved."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.TABLE_BYTES:
                raise CpTuiError(f"{path} unpacks to more than {limits.TABLE_BYTES >> 20} MB.", "Save it as CSV.")
            with path.open("rb") as file:
                book, parts, paddings = CalamineWorkbook.from_filelike(file), _parts(archive), _paddings(archive)
            return [
                _grid(path, book, name, _Marked(archive, parts[name], paddings)) for name in _chosen(path, book, wanted)
            ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError) as error:
        raise CpTuiError(
            f"{path} is no sound .xlsx workbook, or has a password.", "Save it as .xlsx or CSV."
        ) from error


def _chosen(path: Path, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    every = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [each.name for each in every if each.visible == SheetVisibleEnum.Visible]
    found = [each.name for each in every if plain_name(each.name) == plain_name(wanted)]
    if not found:
        raise CpTuiError(f"{path} has no sheet '{wanted}'.", f"It has: {listed([each.name for each in every])}.")
    return found


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def _parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet lies in the archive."""
    links = {it.get("Id"): it.attrib["Target"] for it in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    return {
        sheet.attrib["name"]: str(PurePosixPath("/xl", links[link])).lstrip("/")
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
        for name, link in sheet.attrib.items()
        if name.endswith("}id")
    }


def _paddings(archive: zipfile.ZipFile) -> dict[str, str]:
    """The number formats that show leading zeros, by the styles that have them."""
    codes = {it.get("numFmtId"): it.get("formatCode", "") for it in _elements(archive, "xl/styles.xml", "{*}numFmts/*")}
    styles = enumerate(codes.get(it.get("numFmtId"), "") for it in _elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    return {str(number): code.replace("\\", "") for number, code in styles if _PADDED.fullmatch(code)}


class _Marked:
    """The cells of a sheet that show something other than their value, by their row and column from 0."""

    def __init__(self, archive: zipfile.ZipFile, part: str, paddings: dict[str, str]) -> None:
        self.shown: dict[tuple[int, int], str] = {}
        self.uncalculated: list[str] = []
        self.height = self.width = row = 0
        with archive.open(part) as content:
            for _, element in ElementTree.iterparse(content):
                if element.tag.endswith("}row"):
                    row = int(element.get("r", row + 1))
                    self._read_row(element, row, paddings)
                    element.clear()

    def _read_row(self, cells: ElementTree.Element, row: int, paddings: dict[str, str]) -> None:
        column = 0
        for cell in cells:
            found = _REFERENCE.fullmatch(cell.get("r", ""))
            letters = found[1] if found else ""
            column = sum((ord(it) - 64) * 26**at for at, it in enumerate(reversed(letters))) or column + 1
            value, kind = cell.findtext("{*}v"), cell.get("t", "n")
            if len(cell):
                self.height, self.width = row, max(self.width, column)
            if cell.find("{*}f") is not None and (value is None or (not value and kind != "str")):
                self.uncalculated.append(f"{letters}{row}")
            elif value and kind == "e":
                self.shown[row - 1, column - 1] = value
            elif value and kind == "n" and value.isdecimal() and (code := paddings.get(cell.get("s", ""))):
                digits, extra = value.zfill(code.count("0")), max(0, len(value) - code.count("0"))
                self.shown[row - 1, column - 1] = digits[:extra] + code.replace("0", "{}").format(*digits[extra:])


def _as_text(value: Any) -> str:
    return as_typed_text(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else value)


def _values(path: Path, sheet: CalamineSheet) -> list[list[Any]]:
    try:
        return sheet.to_python(skip_empty_area=False)
    except BaseException as error:  # A panic in calamine's Rust is no Exception, and has no class to import.
        if type(error).__name__ not in ("OverflowError", "PanicException"):
            raise
        raise CpTuiError(
            f"The sheet {sheet.name} of {path} has a number that is too large for its format as a date or a duration.",
            "Format it as a number, or save the sheet as CSV.",
        ) from error


def _fill_down(rows: list[list[str]], column: int) -> None:
    """A cell that is merged down belongs to each row beside it, but only the first holds its value."""
    for row in rows[1:]:
        if any(row) and column < len(row) and not row[column]:
            row[column] = rows[0][column]


def _grid(path: Path, book: CalamineWorkbook, name: str, marked: _Marked) -> Grid:
    if marked.height * marked.width > _MOST_CELLS:
        raise CpTuiError(f"The sheet {name} of {path} spans over {_MOST_CELLS:,} cells.", "Save it as CSV.")
    sheet = book.get_sheet_by_name(name)
    rows = [list(map(_as_text, row)) for row in _values(path, sheet)]
    merged = sheet.merged_cell_ranges or []
    for (row, column), text in marked.shown.items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = text

    def rows_from(place: int) -> Iterator[Cells]:
        for (top, column), (bottom, _) in merged:
            if top > place:
                _fill_down(rows[top : bottom + 1], column)
        return enumerate(rows[place:], start=place + 1)

    unsaved = marked.uncalculated and (
        f"These formulas in the sheet {name} have no stored value, and were read as empty: "
        f"{listed(marked.uncalculated)}. To give them one, open the workbook in a spreadsheet program and save it."
    )
    return Grid(rows[:HEAD_LINES], rows_from, name, notes=[unsaved] if unsaved else [])
