"""What `fill` reports."""

from msgspec import UNSET, Struct, UnsetType

NOT_YOUR_TEXT = "not calibrated on your text"


class Member(Struct, gc=False):  # A set may have tens of thousands.
    label: str
    probability: float
    p_value: float


class Scored(Member):
    """An answer that the user named."""

    surprisal: float | None  # It is in bits, and is None if the model cannot produce the answer.
    in_set: bool


class PredictionSet(Struct):
    size: int | None  # It is None if the set is "everything".
    labels: list[Member]  # The best is first. There are fewer than `size` if the request limits them.
    source: str  # This names the source that the set was calibrated on.
    reason: str | UnsetType = UNSET  # This says why the set lists no labels.
    scored: list[Scored] | UnsetType = UNSET
    likeliest: Member | UnsetType = UNSET  # A whole text's best label is given even if the set leaves it out.
    difficulty: str | UnsetType = UNSET  # This names the blank's grade, if each grade is calibrated apart.
    held_when_as_hard: float | UnsetType = UNSET  # Otherwise this share of equally hard items met the claim.


class Blank(Struct):
    sentence: str
    guaranteed: bool
    sets: dict[str, PredictionSet]  # The keys are the models' names.
    word: str | UnsetType = UNSET  # The word is given when the task does not hide it.
    place: str | UnsetType = UNSET  # It is set when the corpus calibrates blanks in this place separately.
    reason: str | UnsetType = UNSET  # This says why the blank has no guarantee.
    around: str = ""  # This shows the blank among its nearest words.
    context: str = "sentence"  # This says how much of the text the models saw.
    assumed: str | UnsetType = UNSET  # This says what was added to the text before the models read it.
    options: list[str] | UnsetType = UNSET  # These are the texts of the labels 1, 2 and so on.


class Origin(Struct):
    """This says where one model's calibration came from, and what it claims."""

    claim: str
    source: str
    description: str
    version: int | None = None  # A study's calibrations are numbered, and a corpus's are not.
    provisional: bool = False
    not_empty: float | None = None  # For `clean`, this share of the calibration items' sets was not empty.
    measured: float | None = None  # Where the claim is approximate, this is the coverage on the test split.
    sized_on: str | None = None  # This names the text that sized the sets, unless it is the user's own.
    advice: str | None = None  # It says how to calibrate on the user's own text.


class Filled(Struct):
    text: str
    target: str
    confidence: float
    joint: bool
    blanks: list[Blank]
    claim: str
    source: str
    provisional: bool
    calibrations: dict[str, Origin]  # The keys are the models' names.
