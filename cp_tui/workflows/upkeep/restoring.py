"""`restore`: putting a backup in the study's place."""

from pathlib import Path
from typing import NamedTuple

from cp_tui.study.rounds import judgments
from cp_tui.study.storage import backups
from cp_tui.workflows.requests import StudyRequest
from cp_tui.workflows.upkeep.erasing import erase_again


class Restored(NamedTuple):
    backup: Path
    replaced: Path | None  # where the file that it replaced is kept
    left_out: int  # answers of people who were erased since
    judgments: int
    last_at: str | None


def restore(request: StudyRequest, file: Path | None = None) -> Restored:
    file = file or backups.newest_sound(request.path)
    replaced, left_out = backups.restore(request.path, file), erase_again(request.path)
    with request.open() as study:
        return Restored(file, replaced, left_out, *judgments.count_and_last_time(study))
