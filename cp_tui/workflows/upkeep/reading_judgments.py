"""`read_judgments`: a study's judgments, with the fields of the CSV export."""

from dataclasses import dataclass

from cp_tui.exchange.exporting import JudgmentRecord, judgment_records
from cp_tui.workflows.requests import StudyRequest


@dataclass(frozen=True, kw_only=True)
class JudgmentsRequest(StudyRequest):
    history: bool = False  # Include the revisions that do not count.


def read(request: JudgmentsRequest) -> list[JudgmentRecord]:
    with request.open() as study, study.reading():
        return [record for record in judgment_records(study) if request.history or record.counts]
