"""`configure`: a study's settings, and what its rounds show."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.requests import StudyRequest, back_up_first
from cp_tui.study.rounds import rounds
from cp_tui.study.rounds.rounds import Round
from cp_tui.study.storage.settings import Settings
from cp_tui.text import files


@dataclass(frozen=True)
class Presentation:
    """What annotators see. None leaves a setting as it is."""

    hide_models: bool | None = None
    show_slurs: bool | None = None
    mode: str | None = None
    guidelines: Path | None = None

    def changes(self) -> dict[str, Any]:
        found = {name: value for name, value in asdict(self).items() if value is not None}
        file = self.guidelines
        if file:
            if file.stat().st_size > limits.GUIDELINE_BYTES:
                raise CpTuiError(f"{file} is longer than the limit of {limits.GUIDELINE_BYTES:,} bytes.")
            found["guidelines"] = "\n".join(line.rstrip() for line in files.lines(file)).strip()
        return found


def configure(
    request: StudyRequest, presentation: Presentation, number: int | None, lock: bool | None
) -> tuple[Settings, list[Round]]:
    """Changes the round `number`, or else the whole study, and returns the settings and rounds as they then stand."""
    changes = presentation.changes()
    if number and changes.keys() - set(rounds.PER_ROUND):
        raise CpTuiError("Guidelines and slurs are set for the whole study.", "Leave out --round.")
    with request.open() as study:
        if changes or lock is not None:
            back_up_first(study)
            for kept in rounds.change(study, number, changes, lock):
                say(f"Round {kept.number} is locked, and stays as it was.")
        return study.settings, rounds.every(study)
