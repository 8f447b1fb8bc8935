"""What `status` reports."""

from msgspec import Struct

from cp_tui.evaluation.results.figures import Agreement
from cp_tui.evaluation.results.labelling import LabellingStatus


class ActiveCalibration(Struct):
    version: int
    target: str


class RoundStatus(Struct):
    round: int
    items: int
    finished: int
    frozen_to: int | None


class AnnotatorStatus(Struct):
    name: str
    answered: int
    none: int
    skipped: int
    flagged: int
    median_seconds: float | None
    rushing: list[str]


class Precision(Struct):
    confidence: float
    margin: float
    calibration_items: int
    calibration_items_needed: int
    more_items: int
    source: str | None  # the one with the most answered calibration items, which alone are counted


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


class Status(Struct):
    items: int
    judgments: int
    study: str
    tasks: list[TaskStatus]
    labelling: LabellingStatus | None
