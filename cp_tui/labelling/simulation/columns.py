"""Reading `simulate`'s file by the column names that `label` was given, where the file has them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from cp_tui.errors import CpTuiError
from cp_tui.tables.understanding import CONFIDENCE, LABEL, LacksAColumn, ReadOptions, plain_name

T = TypeVar("T")


def _ways(how: ReadOptions, remembered: dict[str, str], is_an_audit: bool) -> list[dict[str, str]]:
    """The columns to try, in order. An audit's labels are the ones in question, and never the known answers."""
    taken = {plain_name(name) for name in how.columns.values()}
    unsuited = (CONFIDENCE, LABEL) if is_an_audit else (CONFIDENCE,)
    whole = {own: name for own, name in remembered.items() if own not in unsuited and plain_name(name) not in taken}
    of_the_text = {own: name for own, name in whole.items() if own != LABEL}
    ways: list[dict[str, str]] = []
    for columns in (whole, of_the_text, {}):
        way = {**columns, **how.columns}
        if way not in ways:
            ways.append(way)
    return ways


def read_as_the_study_did(
    read: Callable[[ReadOptions], T], how: ReadOptions, remembered: dict[str, str], is_an_audit: bool
) -> T:
    """The file may be another than the study's, with the usual names. The options in `how` always stand."""
    errors = []
    for columns in _ways(how, remembered, is_an_audit):
        try:
            return read(replace(how, columns=columns))
        except CpTuiError as error:
            errors.append(error)
    raise next((each for each in errors if not isinstance(each, LacksAColumn)), errors[0])
