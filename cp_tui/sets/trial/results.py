"""What a randomised trial of the models' suggestions found."""

from msgspec import Struct

from cp_tui.figures import Interval

LEVEL = 0.05  # of significance


class Arm(Struct):
    arm: str
    judgments: int
    accuracy: float | None
    accuracy_interval: Interval | None
    median_seconds: float | None
    mean_size: float | None  # This is the mean number of labels that were suggested.
    coverage: float | None  # This share of the suggestions held the known answer.


class Effect(Struct):
    """An effect compares the first arm with the second, within each annotator."""

    measure: str  # For "accuracy" the estimate is a difference, and for "time" a ratio of geometric means.
    arms: tuple[str, str]
    estimate: float
    interval: Interval | None
    p_value: float
    adjusted_p_value: float  # Holm's method adjusts for the three comparisons of each measure.


class Trial(Struct):
    round: int
    model: str
    k: int
    design_coverage: float
    calibration_items: int
    annotators: int
    skipped: int
    provisional: bool
    planned: int  # judgments, with those of retired items
    retired: int  # This many of them were lost by retiring items.
    cut_short: bool
    arms: list[Arm]
    effects: list[Effect]
    methods: str = ""


class TrialProgress(Struct):
    round: int
    judgments: int
    planned: int
    needed: int  # This many judgments detect `difference` between two arms with `power`, at about `accuracy`.
    difference: float
    power: float
    accuracy: float
    cut_short: bool
