"""Figures that several commands report, as docs/reference/statistics.md defines them. A missing one is None."""

from msgspec import Struct

Interval = tuple[float, float]
BY_ANNOTATOR = "annotator"  # Groups with this trait each hold one person's answers.
FEWEST_TO_READ = 20  # A group with fewer items has a coverage interval that is over 30 points wide.


class Bounds(Struct):
    """A share that is only partly known, since people judged only some labels."""

    low: float
    high: float
    judged: float


class TopK(Struct):
    """A list of the best k labels, calibrated by the same rule as the set."""

    k: int | None  # It is None if the list must hold every label.
    coverage: float
    coverage_interval: Interval | None
    easy_coverage: float | None
    hard_coverage: float | None


class SetFigures(Struct, kw_only=True):
    coverage: float | None
    coverage_interval: Interval | None
    mean_size: float | None
    mean_size_interval: Interval | None
    median_size: float | None
    everything: float | None
    empty: float | None
    pis: float | None
    acds: float | None
    threshold: float | None
    easy_coverage: float | None
    hard_coverage: float | None
    covered_by_original: float | None
    accepted_bounds: Bounds | None
    top_k: TopK | None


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


class Agreement(Struct):
    alpha: float
    interval: Interval | None
    items: int
