"""Writing to a file or folder that a user named, without destroying what was there.

Only a study's own unchanged output is simply replaced. Anything else is first kept under another name.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cp_tui import outputs
from cp_tui.errors import CpTuiError
from cp_tui.study.storage.connection import DATABASE_START
from cp_tui.study.storage.written import WrittenFiles


@dataclass
class Output:
    scratch: Path  # where to write
    kept: Path | None = None  # where the replaced content went, once the writing is done


def require_writable(file: Path) -> None:
    """Refuses a file that an output cannot or must not replace, so that a command can stop before its slow work."""
    if not file.absolute().parent.is_dir():
        raise CpTuiError(f"Cannot write {file}, because its folder does not exist.")
    if file.is_file():
        with file.open("rb") as existing:
            is_database = existing.read(len(DATABASE_START)) == DATABASE_START
        if is_database:
            raise CpTuiError(f"{file} is a database, and this would replace it.", "Choose another name.")


@contextmanager
def writing_file(destination: Path, record: WrittenFiles | None, mode: int = 0o666) -> Iterator[Output]:
    """Writes all or nothing. A temporary file needs no `record`."""
    require_writable(destination)
    real = Path(os.path.realpath(destination))
    is_stream = destination.exists() and not destination.is_file()
    with outputs.replacing(destination, mode) as scratch:
        output = Output(scratch)
        yield output
        if is_stream:
            return
        checksum = outputs.checksum(scratch)
        is_own = record is not None and record.is_own(real)
        if not is_own and _would_be_lost(real, scratch):
            output.kept = outputs.keep_a_copy(real)
    if record:
        record.note(real, "output", checksum)
        if output.kept:  # It may be an edited export, which someone who erases a person must hear of.
            record.note(output.kept, "output")


def _would_be_lost(old: Path, new: Path) -> bool:
    if not os.path.lexists(old):
        return False
    if old.is_symlink() or not old.is_file():
        return True
    return old.stat().st_size > 0 and not outputs.have_same_bytes(old, new)


@contextmanager
def writing_folder(destination: Path, record: WrittenFiles) -> Iterator[Output]:
    """Puts a model's files into a folder, and leaves the folder's other files where they are."""
    folder = Path(os.path.realpath(destination))
    with outputs.scratch_folder(folder if folder.is_dir() else folder.parent) as scratch:
        output = Output(scratch / "model")
        yield output
        names = [file.relative_to(output.scratch) for file in sorted(output.scratch.rglob("*")) if file.is_file()]
        checksums = {name: outputs.checksum(output.scratch / name) for name in names}
        if folder.exists():
            output.kept = _keep_foreign_files(folder, output.scratch, names, record)
            _replace_files(folder, output.scratch, names, record)
        else:
            output.scratch.rename(folder)
    for name in names:
        record.note(folder / name, "model", checksums[name], folder)


def _keep_foreign_files(folder: Path, made: Path, names: list[Path], record: WrittenFiles) -> Path | None:
    """If one has to be kept then all are, so that another study's model still works in the folder that it goes to."""
    foreign = [name for name in names if os.path.lexists(folder / name) and not record.is_own(folder / name)]
    if not any(_would_be_lost(folder / name, made / name) for name in foreign):
        return None
    kept = outputs.unused_name(folder)
    kept.mkdir(mode=folder.stat().st_mode & 0o777)
    for name in foreign:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / name, kept / name)
    return kept


def _replace_files(folder: Path, made: Path, names: list[Path], record: WrittenFiles) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (made / name).replace(folder / name)
    for old in record.model_files(folder):
        if old.relative_to(folder) not in names and record.is_own(old):
            old.unlink()
            with suppress(OSError):
                old.parent.rmdir()
