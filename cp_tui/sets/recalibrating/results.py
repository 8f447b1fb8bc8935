"""What `recalibrate` and `calibrations` report."""

from msgspec import Struct

from cp_tui.figures import GroupRow, SetFigures


class HeldOut(SetFigures, kw_only=True):
    """The test items' sets under one calibration."""

    accepted_share: float | None


class CalibrationChange(Struct):
    model: str
    confidence: float
    ceiling: float | None
    before: HeldOut | None
    after: HeldOut


class Earlier(Struct):
    version: int
    target: str
    source: str
    group: str | None


class Recalibration(Struct):
    task: str
    target: str
    claim: str
    version: int | None
    before: Earlier | None
    provisional: bool
    calibration_items: int  # the items behind the stored thresholds
    test_items: int
    rows: list[CalibrationChange]
    notes: list[str]
    source: str
    promise: str  # This states the claim as a sentence, at the main confidence level.
    group: str | None  # Each group of this kind was calibrated apart.
    main_confidence: float
    groups: list[GroupRow]  # Coverage is given for each annotator, length of span and group.
    small_groups: list[GroupRow]
    cautions: list[str] = []  # These say the most important notes in a line each.
    split_calibration_items: int = 0  # The figures in `rows` are for a threshold from these items alone.
    items_by_model: dict[str, int] = {}  # A model's stored threshold leaves out what it learned from.


class Listed(Struct):
    version: int
    task: str
    target: str
    source: str
    created_at: str
    provisional: bool
    active: bool
    items: int
    models: dict[str, str]  # Each model's name maps to its fingerprint.
    calibrated_on: str | None  # This names its source, and is None where several were pooled.
    group: str | None
    withdrawn: str | None = None  # This says why it may not be used, and what to do.


class CalibrationListing(Struct):
    calibrations: list[Listed]
