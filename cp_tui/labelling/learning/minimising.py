"""L-BFGS for a convex loss (Nocedal and Wright, Numerical Optimization, algorithms 7.4 and 7.5).

The libraries' versions do not suit the learner. Importing PyTorch's or SciPy's takes longer than most fits, and
SciPy's keeps bounds and double precision for every weight, which costs several times as much as the loss itself.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

LossAndGradient = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MOVES_REMEMBERED, _MOST_TRIALS = 6, 10
_ENOUGH_OF_THE_SLOPE = 1e-3  # A step must lower the loss by this share of what its first slope promised.
_SETTLED = 2e-9  # A step that lowers the loss by a smaller share than this is the last.


class _Place(NamedTuple):
    point: np.ndarray
    loss: float
    gradient: np.ndarray


class _Move(NamedTuple):
    step: np.ndarray
    change: np.ndarray  # in the gradient
    curvature: float  # the product of those two


def minimise(function: LossAndGradient, size: int, iterations: int) -> np.ndarray:
    """The lowest point that is found in so many steps from zero."""
    start = np.zeros(size, dtype=np.float32)
    here, moves = _Place(start, *function(start)), deque[_Move](maxlen=_MOVES_REMEMBERED)
    for _ in range(iterations):
        if not here.gradient.any():
            break
        there = _lower_place(function, here, _direction(here.gradient, moves))
        if there is None:  # What is left to gain is lost in rounding.
            break
        if here.loss - there.loss <= _SETTLED * max(1, here.loss):
            return there.point
        step, change = there.point - here.point, there.gradient - here.gradient
        curvature = float(step @ change)
        if curvature > 0:
            moves.append(_Move(step, change, curvature))
        here = there
    return here.point


def _direction(gradient: np.ndarray, moves: Sequence[_Move]) -> np.ndarray:
    """Newton's step, as far as the latest moves tell the curvature."""
    if not moves:
        return -gradient / np.linalg.norm(gradient)
    direction, shares = -gradient, []
    for move in reversed(moves):
        shares.append(float(move.step @ direction) / move.curvature)
        direction -= shares[-1] * move.change
    direction *= moves[-1].curvature / float(moves[-1].change @ moves[-1].change)
    for move, share in zip(moves, reversed(shares), strict=True):
        direction += (share - float(move.change @ direction) / move.curvature) * move.step
    return direction


def _lower_place(function: LossAndGradient, here: _Place, direction: np.ndarray) -> _Place | None:
    """A step that goes too far is cut back to the bottom of the parabola that fits it."""
    slope, length = float(here.gradient @ direction), 1.0
    if slope >= 0:
        return None
    for _ in range(_MOST_TRIALS):
        point = here.point + length * direction
        there, promised = _Place(point, *function(point)), -slope * length
        gain = here.loss - there.loss
        if gain >= _ENOUGH_OF_THE_SLOPE * promised:
            return there
        length *= max(0.1, promised / (promised - gain) / 2)
    return None
