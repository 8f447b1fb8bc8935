"""What `fill` reports."""

from msgspec import UNSET, Struct, UnsetType


class Member(Struct):
    label: str
    probability: float
    p_value: float


class Scored(Member):
    """An answer that the user named."""

    surprisal: float | None  # in bits; None if the model cannot produce it
    in_set: bool


class PredictionSet(Struct):
    size: int | None  # None for "everything"
    labels: list[Member]
    source: str  # of its calibration
    reason: str | UnsetType = UNSET  # why it lists nothing
    scored: list[Scored] | UnsetType = UNSET
    likeliest: Member | UnsetType = UNSET  # for a whole text, whatever the set holds


class Blank(Struct):
    sentence: str
    guaranteed: bool
    sets: dict[str, PredictionSet]  # by model
    word: str | UnsetType = UNSET  # where it is visible
    place: str | UnsetType = UNSET  # where a corpus calibrates such blanks apart
    reason: str | UnsetType = UNSET  # why it has no guarantee
    around: str = ""  # it, among its nearest words
    context: str = "sentence"  # how much the models saw
    assumed: str | UnsetType = UNSET  # what was added to the text
    options: list[str] | UnsetType = UNSET  # the texts of the labels 1, 2 and so on


class Origin(Struct):
    """One model's calibration."""

    claim: str
    source: str
    description: str
    version: int | None = None  # in the study
    provisional: bool = False
    not_empty: float | None = None  # for `clean`, the share of its own items' sets


class Filled(Struct):
    text: str
    target: str
    confidence: float
    joint: bool
    blanks: list[Blank]
    claim: str
    source: str
    provisional: bool
    calibrations: dict[str, Origin]  # by model
