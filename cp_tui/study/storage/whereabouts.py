"""Finding a study's copies, under whatever names they have."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from cp_tui import paths
from cp_tui.study.storage.filesystems import is_networked
from cp_tui.study.storage.identity import secret_of
from cp_tui.study.storage.written import WrittenFiles

FORMER_PLACE = ".former-place"  # a file among the backups, which names the folder that `share` moved the study from
_JOURNAL_MODE_BYTE = 18  # In a backup's header it is 1. Opening the file as a study on a local disk makes it 2.


def backups_folder(study: Path) -> Path:
    study = study.resolve()
    return study.with_name(f"{study.name}.backups")


def has_been_opened(copy: Path) -> bool:
    """Whether someone has used the copy as a study, and so may have changed it."""
    if backups_folder(copy).exists():
        return True
    with copy.open("rb") as file:
        file.seek(_JOURNAL_MODE_BYTE)
        return file.read(1) != b"\1"


def files_in(place: Path) -> list[Path]:
    """A folder that is gone, or closed to this account, gives none."""
    try:
        return list(place.iterdir())
    except OSError:
        return []


class Whereabouts:
    def __init__(self, study: Path) -> None:
        self._study, self._folder = study.resolve(), backups_folder(study)
        # A study that is lost or damaged is known by its backups.
        newest_first = sorted(self._folder.glob("*.db"), reverse=True)
        self._secret = next(filter(None, map(secret_of, [study, *newest_first])), "")
        self._named = WrittenFiles(study, self._secret).backups()
        self._automatic_name = f"{glob.escape(self._study.stem)}-[0-9]*T[0-9]*Z-*.db"

    @property
    def places(self) -> set[Path]:
        """The folders in which copies may lie, besides the folder of backups."""
        found = {self._study.parent, paths.home(), *(backup.parent for backup in self._named)}
        with suppress(OSError):
            found.add(Path(os.fsdecode((self._folder / FORMER_PLACE).read_bytes())))
        return {place.resolve() for place in found}

    def backups(self) -> list[Path]:
        """The copies that exist only to stand in for the study."""
        found = set(self._folder.rglob("*.db"))
        found.update(file for file in files_in(self._folder) if self._is_a_copy(file))
        found.update(copy for copy in self._elsewhere() if self._is_a_backup(copy))
        found.update(self._under_former_names())
        # One that had to be put beside the study may be another account's, and so be unreadable.
        found.update(file for file in self._study.parent.glob(self._automatic_name) if not secret_of(file))
        return sorted(found)

    def _under_former_names(self) -> list[Path]:
        """A study that is renamed leaves its folder of backups behind."""
        folders = (folder for place in self.places for folder in files_in(place) if folder.suffix == ".backups")
        left_behind = (folder for folder in folders if secret_of(folder.with_suffix("")) != self._secret)
        return [file for folder in left_behind for file in files_in(folder) if self._is_a_copy(file)]

    def own_backups(self) -> list[Path]:
        """Those that cp-tui named itself. Any other copy may have had a life of its own."""
        return [it for it in self.backups() if it.is_relative_to(self._folder) or it.match(self._automatic_name)]

    def related_studies(self) -> list[Path]:
        """The copies that may be studies in their own right, such as the original that this one was copied from."""
        return sorted(copy for copy in self._elsewhere() if not self._is_a_backup(copy))

    def missing_backups(self) -> list[Path]:
        """The named backups that are no longer where they were written. They may be on a disk that is unplugged."""
        return [backup for backup in self._named if not os.path.lexists(backup)]

    def _is_a_copy(self, file: Path) -> bool:
        is_half_written = file.suffix == ".part"
        return bool(self._secret) and not is_half_written and secret_of(file) == self._secret

    def _elsewhere(self) -> set[Path]:
        copies = {file.resolve() for place in self.places for file in files_in(place) if self._is_a_copy(file)}
        return {copy for copy in copies if copy != self._study and not copy.is_relative_to(self._folder)}

    def _is_a_backup(self, copy: Path) -> bool:
        if backups_folder(copy).exists():
            return False
        if copy in self._named:
            original = self._named[copy]
            return original.resolve() == self._study or not original.exists()
        if copy.match(self._automatic_name):
            return True
        return not is_networked(copy) and not has_been_opened(copy)
