"""What `status` reports."""

from msgspec import UNSET, Struct, UnsetType

from cp_tui.figures import Agreement
from cp_tui.labelling.results import LabellingStatus
from cp_tui.sets.trial.results import TrialProgress


class ActiveCalibration(Struct):
    version: int
    target: str
    group: str | UnsetType = UNSET


class RoundStatus(Struct):
    round: int
    items: int
    finished: int
    frozen_to: int | None
    mode: str
    hide_models: bool
    locked: bool
    models: list[str]
    calibration: int | None  # the number of the one that it is shown under


class AnnotatorStatus(Struct):
    name: str
    answered: int
    none: int
    skipped: int
    flagged: int
    median_seconds: float | None
    rushing: list[str]
    checks: int
    checks_failed: int


class Precision(Struct):
    confidence: float
    margin: float
    calibration_items: int
    calibration_items_needed: int
    more_items: int
    source: str | None  # Only this source is counted, since it has the most answered calibration items.


class TaskStatus(Struct):
    task: str
    items: int
    judgments: int
    calibration: ActiveCalibration | None
    rounds: list[RoundStatus]
    annotators: list[AnnotatorStatus]
    agreement: Agreement | None
    to_review: int
    precision: Precision
    trials: list[TrialProgress]
    left_out: dict[str, int]
    notes: list[str]


class Status(Struct):
    items: int
    judgments: int
    study: str
    tasks: list[TaskStatus]
    labelling: LabellingStatus | None
