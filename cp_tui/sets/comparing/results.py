"""What `compare-models` reports."""

from msgspec import UNSET, Struct, UnsetType

from cp_tui.figures import Agreement, Bounds, GroupRow, Interval, SetFigures
from cp_tui.sets.evaluation.results import Conditions, Gap
from cp_tui.sets.trial.results import Trial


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


class Difference(Struct):
    """The first model's figures less the second's, on the same items."""

    target: str
    confidence: float
    models: list[str]
    accuracy: Gap | None
    coverage: Gap | None
    mean_size: Gap | None
    accuracy_bounds: Interval | None  # It is set when people judged only some of the models' best labels.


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
    """Each point gives the mean set size that a calibration on only the first so many items would give."""

    model: str
    target: str
    points: list[GrowthPoint]


class ExampleSet(Struct):
    size: int | None  # It is None if the set is "everything" or its size is unknown.
    labels: list[str]  # Only the best few labels are listed.
    covered: float


class ShownExample(Struct):
    """This is one of the first test items, with its sets at the main confidence level."""

    target: str
    text: str
    answers: list[str]
    sets: dict[str, ExampleSet]  # The keys are the models' names.


class Comparison(Struct, kw_only=True):
    task: str
    main_confidence: float
    models: dict[str, str]  # Each model's name maps to its fingerprint.
    rows: list[ComparisonRow]
    differences: list[Difference]
    curves: list[Curve]
    groups: list[GroupRow]
    small_groups: list[GroupRow]  # These rows merge the groups that are too small to be read alone.
    examples: list[ShownExample]
    notes: list[str]
    data: str  # This is "study", or the name of a corpus.
    claims: dict[str, str]  # The keys are the guarantees' names.
    promises: dict[str, str]  # These state each claim as a sentence, at the main confidence level.


class CorpusComparison(Comparison, kw_only=True):
    split: str
    score: str
    group: str | None
    drawing: str = ""  # This says how blanks were drawn and shown, and is empty if that was as in training.


class StudyComparison(Comparison, kw_only=True):
    seed: int
    provisional: bool
    conditions: Conditions
    agreement: Agreement | None
    drawing: str = ""
    trials: list[Trial] = []
    growth: list[Growth] | UnsetType = UNSET


def trials_in(result: Comparison) -> list[Trial]:
    return result.trials if isinstance(result, StudyComparison) else []
