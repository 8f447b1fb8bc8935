"""What `status` reports of a corpus that is being labelled."""

from msgspec import Struct


class Labeller(Struct):
    name: str
    simulated: bool
    labelled: int
    skipped: int
    median_seconds: float | None


class Certificate(Struct):
    most_wrong: int  # units, with the skipped ones
    bound: float  # the same, as a share of all units
    confidence: float  # 1 where no sample was needed
    pool: int
    sample: int
    sampled_errors: int
    allowed_errors: int | None
    after_cut: int
    skipped: int
    text: str


class LabellingStatus(Struct):
    units: int
    judged: int
    remaining: int
    stage: str
    certified: bool
    file: str
    task: str
    check: bool
    error: float
    models: dict[str, str]
    remaining_is_exact: bool
    minutes: int
    simulated: int  # of those judged
    conflicts: int  # units that annotators labelled differently, and that no review has settled
    annotators: list[Labeller]
    certificate: Certificate | None
    unit: str  # "word" or "row"
    output: str  # a name to suggest for the labelled file
    reviewed: int
    to_review: int  # the conflicts, and the flagged units
