"""A run's readings, kept beside its checkpoints so that a resumed run can show whole curves."""

from pathlib import Path

import msgspec

from cp_tui import outputs
from cp_tui.notices import Reading, measured

_FILE = "readings.json"


def earlier(work: Path) -> list[Reading]:
    try:
        return msgspec.json.decode((work / _FILE).read_bytes(), type=list[Reading])
    except (FileNotFoundError, msgspec.DecodeError):
        return []


def repeat(work: Path) -> None:
    for reading in earlier(work):
        measured(reading)


def add(work: Path, reading: Reading) -> None:
    """A run that was killed takes some steps again, and their readings are not sent twice."""
    known = earlier(work)
    if any((each.stage, each.step) == (reading.stage, reading.step) for each in known):
        return
    with outputs.replacing(work / _FILE) as scratch:
        scratch.write_bytes(msgspec.json.encode([*known, reading]))
    measured(reading)
