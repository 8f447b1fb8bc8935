"""A model's folder: its model.json, and the checksum that identifies its weights."""

import hashlib
import json
import zlib
from gzip import BadGzipFile
from pathlib import Path
from typing import Any, Literal, TypeVar
from zipfile import BadZipFile

import msgspec

from cp_tui import outputs
from cp_tui.predictors.migrations import model_json

CONFIG = "model.json"
CALIBRATIONS = "calibration"
KEPT = "revisions"  # the folder that holds weights by their checksum
FORMAT = 2
SIGNS_OF_DAMAGE = (BadGzipFile, BadZipFile, EOFError, KeyError, NotImplementedError, ValueError, zlib.error)
# These say what a model is used for. They change no prediction, so they are no part of its checksum.
_NOT_HASHED = {"tasks", "calibration", "several_blanks", model_json.OWN_MAPPING}
Shape = TypeVar("Shape")


class Pin(msgspec.Struct, frozen=True):
    """The exact weights of a model that another is built on."""

    name: str
    checksum: str = msgspec.field(name="revision")


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """What any model.json says. A kind adds its own fields."""

    kind: str
    text_preparation: int
    corpus: str
    split: Literal["sentence", "document"]
    tasks: list[str]
    calibration: dict[str, int]  # how many sentences calibrate each task
    several_blanks: int
    members: list[Pin] = []
    base: str = ""  # pretrained weights that it needs, unless it has fine-tuned its own
    fine_tuned: bool = False


def stored_fields(folder: Path) -> dict[str, Any]:
    """The fields of model.json as they are written, and so as the checksum covers them."""
    return msgspec.json.decode((folder / CONFIG).read_bytes(), type=dict)


def read_config(folder: Path, shape: type[Shape]) -> Shape:
    return msgspec.convert(model_json.upgraded(stored_fields(folder)), shape)


def write_config(folder: Path, *parts: object) -> None:
    """Writes model.json from records or mappings. A later part's fields replace an earlier one's."""
    fields = {name: value for part in parts if part for name, value in msgspec.to_builtins(part).items()}
    with outputs.replacing(folder / CONFIG) as scratch:
        scratch.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def checksum(folder: Path) -> str:
    """A hash of the weights and of the settings that shape predictions, among them any pretrained weights' hash."""
    try:
        fields = stored_fields(folder)
    except (FileNotFoundError, msgspec.DecodeError):
        fields = {}  # Such a folder matches no study, and says what is wrong once it is used.
    total = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        if file == folder / CONFIG and not model_json.is_hashed_whole(fields):
            settings = {name: value for name, value in fields.items() if name not in _NOT_HASHED}
            total.update(hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).digest())
        elif file.is_file() and file.parent.name != CALIBRATIONS and file.name != "README.md":
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
    return model_json.first_checksum(total.hexdigest()[:20], fields)
