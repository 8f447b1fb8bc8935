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
    last_seen: str | None = None  # the time of their last answer or review, in UTC
    left: int = 0  # the unfinished items that are still open to them
    working_now: bool = False


class Precision(Struct):
    confidence: float
    margin: float
    calibration_items: int  # the answered items that a stored threshold would rest on
    calibration_items_needed: int
    more_items: int
    source: str | None  # Only this source is counted, since it has the most answered items.
    first_calibration_items_needed: int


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
    answers_left: int = 0
    minutes_left: int | None = None  # This is an estimate, and None if those who are working now cannot finish.


class Status(Struct):
    items: int
    judgments: int
    study: str
    tasks: list[TaskStatus]
    labelling: LabellingStatus | None
