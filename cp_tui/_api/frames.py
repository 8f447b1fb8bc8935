"""The tables that a program holds: lists, and the data frames of pandas, Polars and Arrow. None is imported here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_json_value, to_json
from cp_tui.tables.understanding import listed, plain_name

_NAME = "table.jsonl"


def rows_of(table: Any) -> list[Any]:
    """A data frame gives a dictionary for each row, and anything else its own elements."""
    if hasattr(table, "to_pylist") and hasattr(table, "column_names"):
        from cp_tui.tables import parquet_files

        return parquet_files.rows_in(table)
    if hasattr(table, "to_pylist"):
        return table.to_pylist()
    if hasattr(table, "columns"):
        if len(set(map(str, table.columns))) < len(table.columns):
            raise CpTuiError("Two columns of the data frame have the same name.", "Rename one.")
        return table.to_dicts() if hasattr(table, "to_dicts") else table.to_dict("records")
    if isinstance(table, Mapping | str | bytes) or not isinstance(table, Iterable):
        raise CpTuiError(f"Give a list of texts or of dictionaries, or a data frame, and not {type(table).__name__}.")
    return list(table)


def texts_in(rows: Iterable[Any], fields: Sequence[str]) -> Iterator[Any]:
    """Each row's text, or its parts. A missing text is an empty one."""
    for row in rows:
        if not isinstance(row, Mapping):
            yield row if isinstance(row, str | list | tuple) or as_json_value(row) is not None else ""
            continue
        cells = {plain_name(str(name)): as_json_value(cell) for name, cell in row.items()}
        if "text" not in cells and len(cells) != 1:
            raise CpTuiError(f"There is no column named text, only {listed([*cells])}.", "Pass that one column.")
        parts = [cells.get(name) or "" for name in fields] if "text" in cells else [next(iter(cells.values())) or ""]
        yield parts if len(fields) > 1 else parts[0]


@contextmanager
def as_files(table: Any, labels: Any) -> Iterator[tuple[Path, Path | None]]:
    """What a program holds is read as a file would be, so that both give the same result. Line N is then row N."""
    with TemporaryDirectory() as folder:
        file, labels_file = Path(folder) / _NAME, Path(folder) / "labels.jsonl"
        is_a_path = isinstance(table, str | PathLike)
        if not is_a_path:
            _write(file, (it if isinstance(it, Mapping) else _named(it) for it in rows_of(table)))
        has_a_file = labels is None or isinstance(labels, str | PathLike)
        if not has_a_file:
            pairs = labels.items() if isinstance(labels, Mapping) else ((name, "") for name in rows_of(labels))
            _write(labels_file, ({"label": name, "description": description} for name, description in pairs))
        try:
            yield _existing(table) if is_a_path else file, (labels and _existing(labels)) if has_a_file else labels_file
        except CpTuiError as error:
            said = str(error).replace(f"{file}, line", "Row").replace(f"{labels_file}, line", "Label")
            raise CpTuiError(said.replace(str(file), "The table").replace(str(labels_file), "the list")) from None


def _named(row: object) -> dict[str, object]:
    return dict(zip(("text", "text_pair"), row, strict=False)) if isinstance(row, list | tuple) else {"text": row}


def _write(file: Path, rows: Iterable[Mapping[Any, Any]]) -> None:
    with file.open("w", encoding="ascii") as out:
        out.writelines(to_json(as_json_value(dict(row)), ascii_only=True) + "\n" for row in rows)


def _existing(name: "str | PathLike[str]") -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        raise CpTuiError(f"There is no file {name}.")
    return path
