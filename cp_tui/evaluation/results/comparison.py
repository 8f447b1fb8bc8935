"""What `compare-models` reports."""

from msgspec import UNSET, Struct, UnsetType

from cp_tui.evaluation.results.figures import Agreement, Bounds, GroupRow, Interval, SetFigures
from cp_tui.evaluation.results.trial import Trial


class ComparisonRow(SetFigures, kw_only=True):
    task: str
    model: str
    target: str
    confidence: float
    n: int
    accuracy: float | None
    accuracy_interval: Interval | None
    ceiling: float | None
    credibility: float | None
    op: float | None
    of: float | None
    calibrated_on: str
    calibration_items: int
    expected_coverage: Interval | None
    accuracy_bounds: Bounds | None
    source: str
    provisional: bool
    accepted_share: float | None | UnsetType = UNSET


class Gap(Struct):
    difference: float
    interval: Interval | None


class Difference(Struct):
    """The first model's figures less the second's, on the same items."""

    target: str
    confidence: float
    models: list[str]
    accuracy: Gap | None
    coverage: Gap | None
    mean_size: Gap | None
    accuracy_bounds: Interval | None  # where people judged only some of the best labels


class CurvePoint(Struct):
    confidence: float
    coverage: float | None
    mean_size: float | None
    coverage_interval: Interval | None
    mean_size_interval: Interval | None
    top_k: int | None


class Curve(Struct):
    model: str
    target: str
    points: list[CurvePoint]


class GrowthPoint(Struct):
    items: int
    mean_size: float | None
    mean_size_interval: Interval | None


class Growth(Struct):
    """The mean set size had only the first calibration items been judged."""

    model: str
    target: str
    points: list[GrowthPoint]


class ExampleSet(Struct):
    size: int | None  # None for "everything", or where unknown
    labels: list[str]  # the first few
    covered: float


class ShownExample(Struct):
    """One of the first test items, at the main level."""

    target: str
    text: str
    answers: list[str]
    sets: dict[str, ExampleSet]  # by model


class Conditions(Struct):
    """How the judgments that count were collected."""

    judgments: int
    annotators: int
    modes: dict[str, int]
    skipped_or_flagged: int
    none_fits: int
    on_screen: int
    marks_visible: int
    viewed_sets: int
    viewed_attention: int
    informed_edits: int
    surplus: int
    sources: dict[str, int]
    settled: int
    excluded_people: int
    excluded_judgments: int
    retired: int
    retired_after_judging: int


class Comparison(Struct, kw_only=True):
    task: str
    main_confidence: float
    models: dict[str, str]  # fingerprints by name
    rows: list[ComparisonRow]
    differences: list[Difference]
    curves: list[Curve]
    groups: list[GroupRow]
    small_groups: list[GroupRow]  # those of `groups` that are too small to read, taken together
    examples: list[ShownExample]
    notes: list[str]
    data: str  # "study", or a corpus's name
    claims: dict[str, str]  # by target
    promises: dict[str, str]  # each claim as a sentence, at the main level


class CorpusComparison(Comparison, kw_only=True):
    split: str
    score: str
    group: str | None
    drawing: str = ""  # how blanks were drawn and shown, unless as in training


class StudyComparison(Comparison, kw_only=True):
    seed: int
    provisional: bool
    conditions: Conditions
    agreement: Agreement | None
    drawing: str = ""
    trials: list[Trial] = []
    growth: list[Growth] | UnsetType = UNSET
