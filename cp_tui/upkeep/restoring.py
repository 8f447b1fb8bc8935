"""`restore`: putting a backup in the study's place."""

from pathlib import Path
from typing import NamedTuple

from cp_tui.notices import say
from cp_tui.requests import StudyRequest
from cp_tui.study.copies import later_work
from cp_tui.study.judgments import stored
from cp_tui.study.labelling import steps
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.whereabouts import Whereabouts
from cp_tui.upkeep.erasing import erase_again


class Restored(NamedTuple):
    backup: Path
    replaced: Path | None  # where the file that it replaced is kept
    left_out: int  # answers of people who were erased since
    later: int  # answers that only the replaced file has
    can_be_merged: bool  # That file has no simulated answers, or the study has some too.
    judgments: int
    last_at: str | None


def restore(request: StudyRequest, file: Path | None = None) -> Restored:
    file = file or backups.newest_sound(request.path)
    replaced, left_out = backups.restore(request.path, file), erase_again(request.path)
    with request.open() as study:
        _keep_later_samples(study, [*filter(None, [replaced]), *_other_copies(study.path, file)])
        later, can_be_merged = later_work.answers_only_in(replaced, study) if replaced else later_work.LaterAnswers()
        return Restored(file, replaced, left_out, later, can_be_merged, *stored.count_and_last_time(study))


def _other_copies(study: Path, backup: Path) -> list[Path]:
    """The newest come first. A backup may be restored under a new name, while the study that it came from lives on."""
    studies, folder = Whereabouts(study).related_studies(), backup.resolve().parent
    if folder.suffix and backups.folder(folder.with_suffix("")) == folder:
        studies.append(folder.with_suffix(""))
    return [*backups.every_copy(study)[::-1], *studies, *(it for each in studies for it in backups.listed(each)[::-1])]


def _keep_later_samples(study: Study, copies: list[Path]) -> None:
    had_a_sample, attempts = steps.freeze_uid(study), len(steps.attempts(study))
    later_work.keep_samples(study, (file for file in dict.fromkeys(copies) if file != study.path))
    now = steps.attempts(study)
    if steps.freeze_uid(study) and not had_a_sample:
        say("The model's labels were frozen after this backup was taken. The study keeps them, and their sample.")
        attempts += any(each.is_present for each in now)
    if len(now) > attempts:
        count = len(now) + (not steps.freeze_uid(study))
        say(
            "Samples that were drawn after this backup was taken still count as attempts, so the certificate's "
            f"confidence is {steps.confidence_after(count):.0%}."
        )
