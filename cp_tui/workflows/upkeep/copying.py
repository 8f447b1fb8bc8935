"""`backup` and `restore`."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cp_tui.study.rounds import judgments
from cp_tui.study.storage import backups
from cp_tui.workflows.requests import StudyRequest
from cp_tui.workflows.upkeep.erasing import erase_again


@dataclass(frozen=True, kw_only=True)
class BackupRequest(StudyRequest):
    file: Path | None = None  # the backup, if it is not among the study's own
    listing: bool = False


class Restored(NamedTuple):
    backup: Path
    replaced: Path | None  # where the file that it replaced is kept
    left_out: int  # answers of people who were erased since
    judgments: int
    last_at: str | None


def back_up(request: BackupRequest) -> list[Path]:
    path = request.path.resolve()
    return backups.listed(path) if request.listing else [backups.back_up(path, destination=request.file)]


def restore(request: BackupRequest) -> Restored:
    file = request.file or backups.newest_sound(request.path)
    replaced, left_out = backups.restore(request.path, file), erase_again(request.path)
    with request.open() as study:
        return Restored(file, replaced, left_out, *judgments.count_and_last_time(study))
