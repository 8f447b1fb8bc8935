"""A cell's value, kept so that an export can give it back as it came."""

import ast
import datetime
import math
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import simplejson

from cp_tui.tasks.label_list import MISSING

UNTYPED = "."
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(?:[.,]0+)?")
_ARRAY_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[0-9.]+""")
_NUMPY_ARRAY = re.compile(rf"\[\s*(?:{_ARRAY_ITEM.pattern})(?:\s+(?:{_ARRAY_ITEM.pattern}))+\s*\]")
_REVIVERS: dict[str, Callable[[str], object]] = {
    "i": int,
    "f": float,
    "b": "True".__eq__,
    "m": Decimal,
    "d": datetime.date.fromisoformat,
    "t": datetime.datetime.fromisoformat,
    "c": datetime.time.fromisoformat,
}
_KINDS = {int: "i", float: "f", bool: "b", Decimal: "m", datetime.date: "d", datetime.datetime: "t", datetime.time: "c"}


class TypedText(str):
    """A number, a date or the like as text. It remembers its type for the file formats that have types."""

    kind: str


def as_typed_text(value: object) -> str:
    kind = next((_KINDS[each] for each in type(value).__mro__ if each in _KINDS), None)
    if not kind:
        return str(value)
    text = TypedText(value)
    text.kind = kind
    return text


def revived(cell: object, kind: str) -> object:
    return cell if kind == UNTYPED else _REVIVERS[kind](str(cell))


def as_json_value(value: Any) -> object:
    """A value from Parquet or from a data frame. NaN and its like become None."""
    if isinstance(value, dict):
        return {str(name): as_json_value(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json_value, value))
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return as_json_value(value.tolist())
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    is_plain = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else as_typed_text(value)


def _number(written: str) -> object:
    return float(written) if repr(float(written)) == written else simplejson.RawJSON(written)


def from_json(text: str) -> Any:
    """A number that a float would alter stays as it was written, and NaN is null."""
    return simplejson.loads(text, parse_float=_number, parse_constant=lambda name: None if name == "NaN" else name)


def to_json(value: object, ascii_only: bool = False) -> str:
    return simplejson.dumps(value, ensure_ascii=ascii_only)


def as_text(cell: object) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else to_json(cell)


def is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().upper() in ("", *MISSING))


def whole_number(cell: object) -> int | None:
    """pandas writes 30.0 for 30 as soon as one number in the column is missing."""
    if type(cell) is int:
        return cell
    written = _WHOLE_NUMBER.fullmatch(as_text(cell).strip())
    return int(written[1]) if written else None


def unpacked(cell: object) -> object:
    """The list or object that a cell holds as text, as JSON or pandas writes one. Any other cell stays as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    written = cell.strip()
    with suppress(ValueError, RecursionError):
        return from_json(written)
    if _NUMPY_ARRAY.fullmatch(written):  # It has no commas, so Python would join its strings into one.
        written = f"[{','.join(_ARRAY_ITEM.findall(written))}]"
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        value = ast.literal_eval(written)
        repr(value)  # This fails for a hexadecimal number that is too long to be printed.
        return as_json_value(value)
    return cell


def turned_into_objects(value: object) -> object:
    """Hugging Face stores a list of objects as one object of lists. Any other value stays as it is."""
    if not isinstance(value, dict) or not all(isinstance(each, list) for each in value.values()):
        return value
    if len(set(map(len, value.values()))) != 1:
        return value
    return [dict(zip(value, parts, strict=True)) for parts in zip(*value.values(), strict=True)]


def distinct(header: Sequence[str]) -> list[str]:
    """A name that repeats gets the first number that no other column has."""
    taken, last, names = set(header), dict[str, int](), []
    for name in header:
        count = last[name] = last.get(name, 0) + 1
        while count > 1 and f"{name}_{count}" in taken:
            count = last[name] = count + 1
        names.append(name if count == 1 else f"{name}_{count}")
        taken.add(names[-1])
    return names
