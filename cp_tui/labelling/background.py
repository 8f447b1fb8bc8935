"""`learn`, which a screen runs in another process: to choose the next units, to fine-tune, or to doubt answers."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

from cp_tui.labelling.models import tuning
from cp_tui.labelling.planning.planner import Planner
from cp_tui.requests import TaskRequest
from cp_tui.study.judgments.record import item_of
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.learner_turn import TO_TUNE
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study

_NICENESS = 10  # Reading a table and fine-tuning take minutes, and must not slow the screens.
_SECONDS_BETWEEN_SIGNS = 20  # of life
T = TypeVar("T")


def _even_if_it_grows(study: Study, work: Callable[[], T]) -> T:
    """Work holds no lock, so it may read parts of a corpus from before and after rows are added, which do not fit.

    Nothing that was made for the smaller corpus is ever stored, so it is enough to start again.
    """
    while True:
        before = corpus.require(study).uid
        try:
            return work()
        except (ValueError, LookupError, TypeError, AssertionError, RuntimeError):
            if corpus.require(study).uid == before:
                raise


def learn(request: TaskRequest) -> bool:
    """Returns whether it is time to fine-tune."""
    with request.open() as study:
        if corpus.require(study).is_unread:
            from cp_tui.labelling.reading import first_reading

            os.nice(_NICENESS)
            first_reading.read_the_rest(study)
        _even_if_it_grows(study, lambda: Planner(study).take_a_step_if_due(lambda: tuning.one_finishes_soon(study)))
        return tuning.is_due(LabellingState(study))


def tune(request: TaskRequest) -> None:
    os.nice(_NICENESS)
    last_sign = time.monotonic()

    def meanwhile() -> None:
        nonlocal last_sign
        if time.monotonic() > last_sign + _SECONDS_BETWEEN_SIGNS:
            TO_TUNE.hold_on(study, 0)
            last_sign = time.monotonic()

    with request.open() as study:
        _even_if_it_grows(study, lambda: tuning.tune_if_due(study, meanwhile))


def held_out_chances(request: TaskRequest) -> dict[str, dict[str, float]]:
    with request.open() as study:
        chances = _even_if_it_grows(study, lambda: Planner(study).held_out_chances(LabellingState(study)))
    return {item_of(unit): each for unit, each in chances.items()}
