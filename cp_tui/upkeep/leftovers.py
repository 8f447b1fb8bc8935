"""The files around a study that can hold an erased person, and that cannot be rewritten as a backup can."""

import mmap
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.exports.exporting import MARKER
from cp_tui.study.people import names
from cp_tui.study.storage import backups
from cp_tui.study.storage.connection import DATABASE_START, SIDE_FILES, to_json
from cp_tui.study.storage.whereabouts import Whereabouts, files_in
from cp_tui.study.storage.written import WrittenFiles

_SCRATCH = re.compile(r"\..+[.-][0-9a-f]{8,20}\.part")
_SET_ASIDE_LOG = re.compile(r"(?P<database>.+)-(wal|shm|journal)\.orphaned.*")
_LOG_STARTS = (b"\x37\x7f\x06", b"\xd9\xd5\x05\xf9")  # of a write-ahead log, and of a rollback journal
_EXPORT_STARTS = (f'{{"{MARKER}":'.encode(), '\ufeff"item","task",'.encode())


@dataclass
class Leftovers:
    failures: dict[Path, str] = field(default_factory=dict)  # files that still hold the person, each with the reason
    outputs: list[Path] = field(default_factory=list)  # exports and reports, which are their owner's to delete


def _holds(file: Path, texts: Iterable[str]) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(text.encode()) >= 0 for text in texts if text)


def _starts_with(file: Path, starts: tuple[bytes, ...]) -> bool:
    """A file that this account may not read is not one that it can judge."""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(max(map(len, starts))).startswith(starts)
    return False


def _database_of(file: Path) -> Path:
    """The file itself, unless it is a database's log."""
    for suffix in SIDE_FILES:
        if file.name.endswith(suffix) and file.name != suffix:
            return file.with_name(file.name.removesuffix(suffix))
    return file


class Sweep:
    """It runs while nobody has the study open, so no scratch file of the study is in use."""

    def __init__(self, study: Path, secret: str, theirs: Collection[str], handled: Collection[Path]) -> None:
        """`handled` has the databases that were cleaned, or that the caller reports itself."""
        self._study, self._secret, self._handled = study, secret, {study, *handled}
        self._names = {*theirs, *(names.pseudonym(secret, name) for name in theirs)}
        self._found = Leftovers()

    def run(self) -> Leftovers:
        outputs.remove_abandoned_scratch(paths.home() / "unsaved")
        self._found.outputs = WrittenFiles(self._study, self._secret).outputs()
        for file in self._files():
            try:
                self._examine(file)
            except FileNotFoundError:
                continue
            except OSError as error:
                self._found.failures[file] = error.strerror or str(error)
        return self._found

    def _files(self) -> Iterator[Path]:
        """A log sorts after its database, and so is judged once that has been."""
        found = set(backups.folder(self._study).rglob("*"))
        for place in Whereabouts(self._study).places:
            found.update(files_in(place))
        return (file for file in sorted(found) if file.is_file() and not file.is_symlink())

    def _examine(self, file: Path) -> None:
        if file in self._handled:
            return
        if _SCRATCH.fullmatch(_database_of(file).name):
            self._examine_scratch(file)
        elif self._is_an_orphaned_log(file):
            if _holds(file, self._names):  # A log cannot be edited.
                file.unlink()
        elif _starts_with(file, _EXPORT_STARTS):
            if file not in self._found.outputs and _holds(file, map(to_json, self._names)):
                self._found.outputs.append(file)
        elif self._may_be_a_copy(file) and _holds(file, self._names):
            self._found.failures[file] = "it has their name, and is no study that can be rewritten"

    def _is_among_the_backups(self, file: Path) -> bool:
        return file.is_relative_to(backups.folder(self._study))

    def _examine_scratch(self, file: Path) -> None:
        """A killed backup, restore or export left it half written."""
        is_the_studys = self._is_among_the_backups(file) or file.name.lstrip(".").startswith(f"{self._study.name}.")
        if is_the_studys or outputs.is_abandoned_scratch(file) or _holds(file, [self._secret]):
            for suffix in ("", *SIDE_FILES):
                Path(f"{file}{suffix}").unlink(missing_ok=True)
        elif _holds(file, self._names):
            self._found.failures[file] = "it has their name, and some command may still be writing it"

    def _is_an_orphaned_log(self, file: Path) -> bool:
        """Whether it is a log of the study or of one of its copies that no database will ever take in."""
        set_aside = _SET_ASIDE_LOG.fullmatch(file.name)
        if set_aside:
            return file.with_name(set_aside["database"]).resolve() in self._handled
        return self._is_among_the_backups(file) and not _database_of(file).exists()

    def _may_be_a_copy(self, file: Path) -> bool:
        """A damaged copy cannot be opened, but its bytes still show whose it is. A log alone does not show that."""
        if self._is_among_the_backups(file):
            return not file.name.startswith(".")
        if _SET_ASIDE_LOG.fullmatch(file.name) or not _database_of(file).exists():
            return _starts_with(file, _LOG_STARTS)
        return _starts_with(file, (DATABASE_START,)) and _holds(file, [self._secret])
