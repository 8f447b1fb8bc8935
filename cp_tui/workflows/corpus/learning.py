"""`learn`, which a screen runs in another process to have the next units chosen."""

from cp_tui.labelling.planner import Planner
from cp_tui.workflows.requests import TaskRequest


def learn(request: TaskRequest) -> None:
    with request.open() as study:
        Planner(study).take_a_step_if_due()
