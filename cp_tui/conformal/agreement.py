"""Krippendorff's alpha over yes/no verdicts on (item, candidate) pairs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.conformal.intervals import Interval, bootstrap


class Alpha(NamedTuple):
    alpha: float
    interval: Interval | None
    items: int


def krippendorff(items: Iterable[Sequence[tuple[int, int]]]) -> Alpha | None:
    """Each item lists its candidates' (yes, no) counts. None when alpha is undefined."""
    rows = []
    for candidates in items:
        paired = [(yes, no, yes * no / (yes + no - 1)) for yes, no in candidates if yes + no >= 2]
        if paired:
            rows.append([sum(column) for column in zip(*paired, strict=True)])
    table = np.array(rows).reshape(-1, 3)
    if not table[:, :2].sum(axis=0).all():
        return None
    return Alpha(float(_alpha(table.sum(axis=0))), bootstrap(table, _alpha), len(table))


def _alpha(totals: np.ndarray) -> np.ndarray:
    yes, no, clashes = totals
    return 1 - (yes + no - 1) * clashes / (yes * no)
