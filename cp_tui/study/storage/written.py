"""This account's record of the files that cp-tui wrote outside a study, such as exports, reports and named backups.

It lies in CP_TUI_HOME, so that a read-only study can be exported too. Without it nothing is destroyed: a file that the
record does not prove to be cp-tui's own is taken for someone else's.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

from cp_tui import outputs, paths
from cp_tui.study.storage.identity import secret_of

Kind = Literal["output", "model", "backup"]


class _Entry(NamedTuple):
    file: str
    kind: Kind
    study: str  # Copies of a study share its secret, so they are told apart by their paths.
    checksum: str
    model: str  # the folder of the exported model that the file is part of


def _key(text: str | Path) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:20]


def _read(entry: Path) -> _Entry | None:
    try:
        return _Entry(**json.loads(entry.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


class WrittenFiles:
    """What was written for one study. Its methods take real paths."""

    def __init__(self, study: Path | None = None, secret: str = "") -> None:
        """Without a study, it is the record of bundles and of reports on a corpus."""
        self._study = os.path.realpath(study) if study else ""
        self._folder = paths.home() / "written" / _key(secret)

    @classmethod
    def of(cls, study: Path) -> Self:
        return cls(study, secret_of(study))

    def _entry_for(self, file: Path) -> Path:
        return self._folder / f"{_key(file)}.json"

    def note(self, file: Path, kind: Kind, checksum: str = "", model: Path | None = None) -> None:
        entry = _Entry(str(file), kind, self._study, checksum, str(model or ""))
        with suppress(OSError):  # A full or read-only home folder must not stop an export.
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with outputs.replacing(self._entry_for(file), 0o600) as scratch:
                scratch.write_text(json.dumps(entry._asdict()))

    def is_own(self, file: Path) -> bool:
        """Whether the file was written for this study, and has not changed since."""
        entry = _read(self._entry_for(file))
        if not entry or entry.study != self._study or file.is_symlink():
            return False
        try:
            return entry.checksum == outputs.checksum(file)
        except OSError:
            return False

    def _entries(self) -> list[_Entry]:
        return sorted(filter(None, map(_read, self._folder.glob("*.json"))))

    def outputs(self) -> list[Path]:
        """The exports and reports of the study, or of a copy of it, that are still there."""
        files = (Path(entry.file) for entry in self._entries() if entry.kind == "output")
        return [file for file in files if os.path.lexists(file)]

    def backups(self) -> dict[Path, Path]:
        """Each named backup of the study or of a copy of it, with the file that it was taken from."""
        return {Path(entry.file): Path(entry.study) for entry in self._entries() if entry.kind == "backup"}

    def model_files(self, folder: Path) -> list[Path]:
        """The files that exports of the model put in this folder, and that are still there."""
        files = (Path(entry.file) for entry in self._entries() if entry.model == str(folder))
        return [file for file in files if file.exists()]
