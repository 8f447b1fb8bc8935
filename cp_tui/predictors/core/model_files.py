"""A model's folder: its model.json, and the checksum that identifies its weights."""

import hashlib
import json
import zlib
from contextlib import suppress
from gzip import BadGzipFile
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import msgspec
import numpy as np

from cp_tui import outputs

CONFIG = "model.json"
CALIBRATIONS = "calibration"
KEPT = "revisions"  # the folder that holds weights by their checksum
FORMAT = 2
SIGNS_OF_DAMAGE = (BadGzipFile, BadZipFile, EOFError, KeyError, NotImplementedError, ValueError, zlib.error)
# These say what a model is used for. They change no prediction, so they are no part of its checksum.
_NOT_HASHED = {"tasks", "calibration", "several_blanks", "released_as"}


class Pin(msgspec.Struct, frozen=True):
    """The exact weights of a model that another is built on."""

    name: str
    checksum: str = msgspec.field(name="revision")


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """What any model.json says. The defaults are those of the first format, and a kind adds its own fields."""

    format: int = 1
    kind: str
    text_preparation: int = 1
    corpus: str = "brown"
    split: Literal["sentence", "document"]
    tasks: list[str]
    calibration: dict[str, int]  # how many sentences calibrate each task
    several_blanks: int
    members: list[Pin] = []
    base: str = ""  # pretrained weights that it needs, unless it has fine-tuned its own
    fine_tuned: bool = False


def write_config(folder: Path, *parts: object) -> None:
    """Writes model.json from records or mappings. A later part's fields replace an earlier one's."""
    fields = {name: value for part in parts if part for name, value in msgspec.to_builtins(part).items()}
    with outputs.replacing(folder / CONFIG) as scratch:
        scratch.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def checksum(folder: Path) -> str:
    """A hash of the weights and of the settings that shape predictions, among them any pretrained weights' hash.

    A model.json of the first format is hashed whole, as the studies that use it expect. One that was converted
    from that format maps its new hash to the old under `released_as`, which holds only while nothing else changes.
    """
    config = _converted_config(folder)
    total = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        if config and file == folder / CONFIG:
            hashed = {name: value for name, value in config.items() if name not in _NOT_HASHED}
            total.update(hashlib.sha256(json.dumps(hashed, sort_keys=True).encode()).digest())
        elif file.is_file() and file.parent.name != CALIBRATIONS and file.name != "README.md":
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
    found = total.hexdigest()[:20]
    return config.get("released_as", {}).get(found, found)


def calibrated_fingerprints(folder: Path) -> set[str]:
    found = set()
    for file in (folder / CALIBRATIONS).glob("*.npz"):
        with suppress(OSError, *SIGNS_OF_DAMAGE), np.load(file, allow_pickle=False) as saved:
            found.add(str(saved["belongs_to"][0]))
    return found


def _converted_config(folder: Path) -> dict:
    """Returns the fields of model.json, or no fields if it is missing, damaged or of the first format."""
    try:
        config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=dict)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}  # Such a folder matches no study, and says what is wrong once it is used.
    return config if "format" in config else {}
