"""What `fill` reports."""

from msgspec import UNSET, Struct, UnsetType


class Member(Struct):
    label: str
    probability: float
    p_value: float


class PredictionSet(Struct):
    size: int | None  # None for "everything"
    labels: list[Member]
    reason: str | UnsetType = UNSET  # why it lists nothing


class Blank(Struct):
    sentence: str
    guaranteed: bool
    sets: dict[str, PredictionSet]  # by model
    word: str | UnsetType = UNSET  # where it is visible


class Filled(Struct):
    text: str
    target: str
    confidence: float
    joint: bool
    blanks: list[Blank]
    claim: str | UnsetType = UNSET
