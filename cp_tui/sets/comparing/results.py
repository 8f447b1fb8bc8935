"""What `compare-models` reports."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from cp_tui.figures import Agreement, Bounds, GroupRow, Interval, SetFigures
from cp_tui.guarantees import guarantee_named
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


class RankTally(Struct, kw_only=True):
    """How many sentences' answers one model ranks higher than another does. For `genre`, it counts documents."""

    items: int
    higher: int
    lower: int
    tied: int
    p_value: float  # of the exact two-sided sign test
    adjusted_p_value: float  # Bonferroni's method adjusts for the pairs of models.


class HeadToHead(RankTally, kw_only=True):
    """The first model's ranks against the second's."""

    target: str
    models: list[str]

    def turned(self) -> "HeadToHead":
        return replace(self, models=self.models[::-1], higher=self.lower, lower=self.higher)


class CurvePoint(Struct):
    confidence: float
    coverage: float | None
    mean_size: float | None
    coverage_interval: Interval | None
    mean_size_interval: Interval | None
    top_k: int | None
    median_size: float | None
    everything: float | None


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


class ModelOnItem(Struct):
    best: str
    covered: list[float]  # At each of `item_levels`, the share of the item's demands that its set meets.
    everything_at: list[float]  # At these levels, this item and any like it make the model's sets "everything".


class ItemResult(Struct, kw_only=True):
    """One finished item under one target."""

    uid: str
    target: str
    role: str  # Only test items count towards coverage.
    text: str
    known: str | None
    accepted: list[str]  # by anyone
    rejected: list[str]  # by anyone
    models: dict[str, ModelOnItem]


class Comparison(Struct, kw_only=True):
    task: str
    main_confidence: float
    models: dict[str, str]  # Each model's name maps to its fingerprint.
    rows: list[ComparisonRow]
    differences: list[Difference]
    head_to_head: list[HeadToHead]
    curves: list[Curve]
    groups: list[GroupRow]
    small_groups: list[GroupRow]  # These rows merge the groups that are too small to be read alone.
    examples: list[ShownExample]
    notes: list[str]
    data: str  # This is "study", or the name of a corpus.
    claims: dict[str, str]  # The keys are the guarantees' names.
    promises: dict[str, str]  # These state each claim as a sentence, at the main confidence level.
    cautions: dict[str, list[str]] = {}  # For each target, these say the most important notes in a line each.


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
    items: list[ItemResult] | UnsetType = UNSET
    item_levels: list[float] | UnsetType = UNSET


def without_items(result: Comparison) -> Comparison:
    return replace(result, items=UNSET, item_levels=UNSET) if isinstance(result, StudyComparison) else result


def levels_in(result: Comparison) -> list[float]:
    """The levels at which every curve has a point."""
    return [point.confidence for point in result.curves[0].points]


def targets_in(result: Comparison) -> list[str]:
    return list(result.claims)


def default_target(result: Comparison) -> str:
    """The target that the verdict rests on. One that depends on which candidates were judged comes last."""

    def preference(row: ComparisonRow) -> tuple[bool, bool, int, bool]:
        guarantee = guarantee_named(row.target)
        if guarantee.from_ticks:
            return False, False, 0, False
        return True, not row.everything, row.n, guarantee.from_judgments

    return max((row for row in result.rows if row.confidence == result.main_confidence), key=preference).target


def trials_in(result: Comparison) -> list[Trial]:
    return result.trials if isinstance(result, StudyComparison) else []
