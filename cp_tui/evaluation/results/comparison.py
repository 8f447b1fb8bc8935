"""What `compare-models` reports."""

from msgspec import UNSET, Struct, UnsetType

from cp_tui.evaluation.results.figures import Agreement, Interval, SetFigures


class Row(SetFigures, kw_only=True):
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


class CurvePoint(Struct):
    confidence: float
    coverage: float | None
    mean_size: float | None


class Curve(Struct):
    model: str
    target: str
    points: list[CurvePoint]


class GrowthPoint(Struct):
    items: int
    mean_size: float | None


class Growth(Struct):
    """The mean set size had only the first calibration items been judged."""

    model: str
    target: str
    points: list[GrowthPoint]


class GroupRow(Struct):
    model: str
    target: str
    confidence: float
    by: str
    group: str
    n: int
    coverage: float | None
    coverage_interval: Interval | None
    mean_size: float | None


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


class Comparison(Struct, kw_only=True):
    task: str
    main_confidence: float
    models: dict[str, str]  # fingerprints by name
    rows: list[Row]
    differences: list[Difference]
    curves: list[Curve]
    groups: list[GroupRow]
    notes: list[str]
    data: str  # "study", or a corpus's name
    claims: dict[str, str]  # by target


class CorpusComparison(Comparison, kw_only=True):
    split: str
    score: str
    group: str | None


class StudyComparison(Comparison, kw_only=True):
    seed: int
    provisional: bool
    conditions: Conditions
    agreement: Agreement | None
    growth: list[Growth] | UnsetType = UNSET
