"""The records of a Parquet file, and the names that Hugging Face stores in it for numbered classes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_json_value, from_json


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        cause = f"{path} cannot be read as Parquet: {str(error).strip().rstrip('.')}."
        raise CpTuiError(cause, "Copy it again, or save it as .jsonl.") from error


def read(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with _opened(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > limits.TABLE_BYTES:
            raise CpTuiError(f"{path} unpacks to more than {limits.TABLE_BYTES >> 20} MB.", "Split it.")
        names = file.schema_arrow.names
        if len(set(names)) < len(names):
            raise CpTuiError(f"Two columns of {path} have the same name.", "Rename one.")
        rows = (row for batch in file.iter_batches(1_000) for row in rows_in(batch))
        for number, row in enumerate(rows, start=1):
            yield number, {name: as_json_value(cell) for name, cell in row.items()}


def rows_in(table: Any) -> list[dict[str, Any]]:
    """Those of an Arrow table."""
    rows = zip(*map(_values, table.columns), strict=True)
    return [dict(zip(table.column_names, row, strict=True)) for row in rows]


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return [_value(cell) for cell in column]


def _value(cell: Any) -> Any:
    """Python's times have no nanoseconds and no year past 9999, so such a time becomes text."""
    with suppress(ValueError, OverflowError):
        return cell.as_py()
    if isinstance(cell, pyarrow.StructScalar):
        return {name: _value(each) for name, each in cell.items()}
    if isinstance(cell, pyarrow.ListScalar):
        return _values(cell.values)
    return cell.cast(pyarrow.string()).as_py()


def class_names(path: Path) -> dict[str, tuple[str, ...]]:
    """For each column whose numbers stand for classes, the names of those in order."""
    with _opened(path) as file:
        metadata = file.schema_arrow.metadata or {}
    try:
        features = from_json(metadata[b"huggingface"].decode())["info"]["features"]
        found = {column: _names_in(feature) for column, feature in features.items()}
    except (LookupError, ValueError, TypeError, AttributeError):  # Another program wrote the file.
        return {}
    return {column: tuple(names) for column, names in found.items() if names}


def _names_in(feature: Any) -> list[str]:
    """A list of classes is described in one of two ways, each of which wraps the description of one class."""
    if isinstance(feature, list):
        return _names_in(feature[0])
    if "feature" in feature:
        return _names_in(feature["feature"])
    return list(map(str, feature["names"])) if feature.get("_type") == "ClassLabel" else []
