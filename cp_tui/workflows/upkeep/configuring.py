"""`configure`: a study's settings, and what its rounds show."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.rounds import rounds
from cp_tui.study.rounds.rounds import Round
from cp_tui.study.storage.settings import Settings
from cp_tui.text import files
from cp_tui.workflows.requests import StudyRequest, back_up_first


@dataclass(frozen=True)
class Presentation:
    """What annotators see. None leaves a setting as it is."""

    hide_models: bool | None = None
    show_slurs: bool | None = None
    mode: str | None = None
    guidelines: Path | None = None

    def changes(self) -> dict[str, Any]:
        found = {name: value for name, value in asdict(self).items() if value is not None}
        if file := self.guidelines:
            if file.stat().st_size > limits.GUIDELINE_BYTES:
                raise CpTuiError(f"{file} is longer than the limit of {limits.GUIDELINE_BYTES:,} bytes.")
            found["guidelines"] = "\n".join(line.rstrip() for line in files.lines(file)).strip()
        return found


@dataclass(frozen=True, kw_only=True)
class ConfigureRequest(StudyRequest):
    presentation: Presentation = field(default_factory=Presentation)
    number: int | None = None  # of the only round to change
    lock: bool | None = None


class Configuration(NamedTuple):
    settings: Settings
    rounds: list[Round]


def configure(request: ConfigureRequest) -> Configuration:
    changes = request.presentation.changes()
    if request.number and changes.keys() - set(rounds.PER_ROUND):
        raise CpTuiError("Guidelines and slurs are set for the whole study.", "Leave out --round.")
    with request.open() as study:
        if changes or request.lock is not None:
            back_up_first(study)
            for kept in rounds.change(study, request.number, changes, request.lock):
                say(f"Round {kept.number} is locked, and stays as it was.")
        return Configuration(study.settings, rounds.every(study))
