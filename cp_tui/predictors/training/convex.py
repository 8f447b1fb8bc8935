"""Small fits by L-BFGS that report their loss as they go."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from torch import Tensor

from cp_tui.notices import Reading, measured
from cp_tui.predictors.training.loop import minimise


def minimise_with_readings(
    stage: str, parameters: Sequence[Tensor], terms: Callable[[], Iterable[Tensor]], steps: int = 60, **options: Any
) -> None:
    """A reading has the lowest loss so far, since the line search also tries steps that it does not take."""
    tried, lowest = 0, math.inf

    def watched_terms() -> Iterator[Tensor]:
        nonlocal tried, lowest
        total = 0.0
        for term in terms():
            total += term.item()
            yield term
        tried, lowest = tried + 1, min(lowest, total)
        if tried < steps:
            measured(Reading(stage, tried, steps, {"loss": lowest}))

    minimise(parameters, watched_terms, steps, **options)
    measured(Reading(stage, steps, steps, {"loss": lowest}))
