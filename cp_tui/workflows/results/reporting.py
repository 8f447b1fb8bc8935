"""`status`: how a study is getting on."""

from dataclasses import dataclass

from cp_tui.evaluation import status as figures
from cp_tui.evaluation.results.status import Status
from cp_tui.workflows.requests import StudyRequest


@dataclass(frozen=True, kw_only=True)
class StatusRequest(StudyRequest):
    margin: float = 3.0  # the wanted precision of coverage, in points


def status(request: StatusRequest) -> Status:
    with request.open() as study:
        return figures.status(study, request.margin / 100)
