"""`learn`, which a screen runs in another process to have the next units chosen, or the answers doubted."""

import os

from cp_tui.labelling.planner import Planner
from cp_tui.study.labelling import answered, corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.workflows.requests import TaskRequest

_NICENESS = 10  # Reading a table takes minutes, and must not slow the screens.


def learn(request: TaskRequest) -> None:
    with request.open() as study:
        if corpus.require(study).is_unread:
            from cp_tui.workflows.corpus import first_reading  # It loads the encoders' libraries.

            os.nice(_NICENESS)
            first_reading.read_the_rest(study)
        Planner(study).take_a_step_if_due()


def held_out_chances(request: TaskRequest) -> dict[str, dict[str, float]]:
    with request.open() as study:
        chances = Planner(study).held_out_chances(state := LabellingState(study))
    return {answered.key_of(state.labelling, unit): each for unit, each in chances.items()}
