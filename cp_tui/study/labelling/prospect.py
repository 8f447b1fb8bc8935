"""The stage of a labelling, and the work that is left."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from cp_tui.study.labelling import queue, steps
from cp_tui.study.labelling.verdicts import LEARNING, SAMPLING
from cp_tui.study.storage.file import Study

PACE_VERDICTS = 100
_USUAL_SECONDS = [3.0] * 5  # They steady the first estimates.
_LONGEST_SECONDS = 30  # More is a break.


class Prospect(NamedTuple):
    stage: str
    remaining: int
    exact: bool
    minutes: int  # of one person's time

    @property
    def words(self) -> str:
        return f"{self.remaining:,}" if self.exact else f"about {self.remaining:,}"


def prospect(study: Study, recent_seconds: Sequence[float], asked_again: int = 0) -> Prospect:
    with study.reading():
        stage = queue.stage(study)
        estimated = stage in (LEARNING, SAMPLING)
        remaining = asked_again + queue.length(study) + (steps.expected_work(study) if estimated else 0)
    pace = fmean([*_USUAL_SECONDS, *(min(seconds, _LONGEST_SECONDS) for seconds in recent_seconds)][-PACE_VERDICTS:])
    return Prospect(stage, remaining, not estimated, math.ceil(remaining * pace / 60))
