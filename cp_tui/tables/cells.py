"""A cell's value, kept so that an export can give it back as it came."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import simplejson

UNTYPED = "."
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
