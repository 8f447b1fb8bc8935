"""Files that name the fields of each record: JSON, JSONL, Parquet and RIS, and folders of texts."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.tables import line_layouts
from cp_tui.tables.cells import from_json
from cp_tui.tables.understanding import listed
from cp_tui.text.files import Faults, fault, lines

Records = Iterator[tuple[int, dict[str, Any]]]  # Each has its line, or else its number from 1.


def json_lines(path: Path, parse: Callable[[str], Any] = json.loads, faults: Faults | None = None) -> Records:
    """Without `faults` to gather them in, the first faulty line stops it."""
    for number, line in enumerate(lines(path), start=1):
        try:
            value = parse(line) if line.strip() else None
            problem = "" if isinstance(value, dict) or not line.strip() else "each line must be a JSON object."
        except (ValueError, RecursionError):
            problem = "this is not JSON. Put one whole object on each line."
        if problem and faults is None:
            raise fault(path, number, problem)
        if problem and faults is not None:
            faults.add(number, problem)
        elif line.strip():
            yield number, value or {}


def _json(path: Path, faults: Faults) -> Records:
    """Many programs give JSONL the suffix .json."""
    try:
        whole = from_json("".join(lines(path)))
    except (ValueError, RecursionError) as error:
        if not str(error).startswith("Extra data"):
            problem = f"this is not JSON ({str(error).partition(': line')[0]}). Mend it, or export the file again."
            raise fault(path, getattr(error, "lineno", 1), problem) from error
        yield from json_lines(path, from_json, faults)
        return
    if isinstance(whole, dict) and any(isinstance(each, str) for each in whole.values()):  # JSONL of one line
        whole = [whole]
    if not isinstance(whole, list):
        raise CpTuiError(f"{path} is no list of objects or of texts.", 'In pandas, save it with orient="records".')
    for number, each in enumerate(whole, start=1):
        yield number, _as_record(path, number, each)


def _as_record(path: Path, number: int, given: object) -> dict[str, Any]:
    match given:
        case dict():
            return given
        case str() | None:
            return {"text": given}
        case [str() as text, dict() as annotations] if "text" not in annotations:  # spaCy's training data
            return {"text": text} | annotations
    what = "a list, which does not name its cells" if isinstance(given, list) else "neither an object nor a text"
    raise CpTuiError(
        f"Row {number:,} of {path} is {what}.", 'Write each row as an object, such as {"text": "...", "label": "..."}.'
    )


def _folder(path: Path) -> Records:
    present = sorted(each for each in path.iterdir() if not each.name.startswith("."))
    texts = [each for each in present if each.suffix.lower() == ".txt" and each.is_file()]
    if not texts:
        raise CpTuiError(f"The folder {path} has no .txt files.")
    others = sorted({each.name for each in present} - {each.name for each in texts})
    if others:
        say(f"Only the .txt files of {path} are read, and not: {listed(others)}.")
    line_layouts.require_prose(texts[0], "Join the folder's files with `cat`, and give that one file.")
    yield from enumerate(({"file": each.name, "text": "".join(lines(each))} for each in texts), start=1)


def read(path: Path, faults: Faults) -> Records | None:
    """None if the file is of another kind."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return _folder(path)
    if suffix in (".jsonl", ".ndjson"):
        return json_lines(path, from_json, faults)
    if suffix == ".json":
        return _json(path, faults)
    if suffix == ".parquet":
        from cp_tui.tables import parquet_files

        return parquet_files.read(path)
    return line_layouts.read(path)


def nested(record: dict[str, Any], name: str) -> object:
    """The value at a path such as data.text, or None."""
    found: Any = record
    for part in name.split("."):
        within = dict(enumerate(found)) if isinstance(found, list) else found if isinstance(found, dict) else {}
        found = within.get(int(part) if isinstance(found, list) and part.isdecimal() else part)
    return found
