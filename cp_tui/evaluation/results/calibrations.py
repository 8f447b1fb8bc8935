"""What `recalibrate` and `calibrations` report."""

from msgspec import Struct

from cp_tui.evaluation.results.figures import GroupRow, SetFigures


class HeldOut(SetFigures, kw_only=True):
    """The test items' sets under one calibration."""

    accepted_share: float | None


class Change(Struct):
    model: str
    confidence: float
    ceiling: float | None
    before: HeldOut | None
    after: HeldOut


class Earlier(Struct):
    version: int
    target: str
    source: str


class Recalibration(Struct):
    task: str
    target: str
    claim: str
    version: int | None
    before: Earlier | None
    provisional: bool
    calibration_items: int
    test_items: int
    rows: list[Change]
    notes: list[str]
    source: str
    promise: str  # the claim as a sentence, at the main level
    main_confidence: float
    groups: list[GroupRow]  # coverage by annotator, and by a span's length
    small_groups: list[GroupRow]


class Listed(Struct):
    version: int
    task: str
    target: str
    source: str
    created_at: str
    provisional: bool
    active: bool
    items: int
    models: dict[str, str]  # fingerprints by name
    calibrated_on: str | None  # the name of its source; None where several were pooled


class Listing(Struct):
    calibrations: list[Listed]
