"""Figures that several commands report. docs/statistics.md defines each, and one that does not exist is None."""

from msgspec import Struct

Interval = tuple[float, float]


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


class Agreement(Struct):
    alpha: float
    interval: Interval | None
    items: int
