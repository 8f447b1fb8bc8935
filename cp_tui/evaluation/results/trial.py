"""What a trial of help found."""

from msgspec import Struct

from cp_tui.evaluation.results.figures import Interval


class Arm(Struct):
    arm: str
    judgments: int
    accuracy: float | None
    accuracy_interval: Interval | None
    median_seconds: float | None
    mean_size: float | None  # of what was suggested
    coverage: float | None  # the share of those suggestions that held the known answer


class Effect(Struct):
    """The first arm against the second, within annotators."""

    measure: str  # "accuracy", as a difference, or "time", as a ratio of geometric means
    arms: tuple[str, str]
    estimate: float
    interval: Interval | None
    p_value: float
    adjusted_p_value: float  # by Holm's method, among the measure's three


class Trial(Struct):
    round: int
    model: str
    k: int
    design_coverage: float
    calibration_items: int
    annotators: int
    skipped: int
    provisional: bool
    arms: list[Arm]
    effects: list[Effect]
    methods: str = ""


class TrialProgress(Struct):
    round: int
    judgments: int
    planned: int
    needed: int  # to detect `difference` between two arms with that `power`, if accuracy is about `accuracy`
    difference: float
    power: float
    accuracy: float
