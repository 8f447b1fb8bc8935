"""The review of a corpus's units on which people differ, or that someone flagged."""

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW, Opinion
from cp_tui.study.answering.reviewing import SETTLED, Dispute, ReviewSitting, most_accepted_first
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import MOST_CANDIDATES
from cp_tui.study.storage.file import Study, new_uid


class CorpusReview(ReviewSitting):
    def __init__(self, study: Study, labelling: Labelling, reviewer: str, settled_too: bool = False) -> None:
        locate, disputes, self.noun = corpus.Locator(study, labelling), [], labelling.noun
        self._units: dict[str, int] = {}
        with study.reading():
            for unit, settled in sorted(opinions.settled(study).items()):
                if reason := settled.reason_to_review or (SETTLED if settled_too and settled.is_reviewed else ""):
                    # No order may tell which label is the machine's, since the unit may be in the sample.
                    wanted = dict.fromkeys([*most_accepted_first(settled), *opinions.first_on(study, unit).offered])
                    listed = sorted([*wanted][:MOST_CANDIDATES], key=labelling.task.labels.ids.index)
                    self._units[key := f"{labelling.noun}-{unit + 1}"] = unit
                    query, _ = locate(unit)
                    disputes.append(Dispute(key, reason, settled, query=query, mode=Mode.LABEL, candidates=listed))
        super().__init__(study, labelling.task, reviewer, disputes)

    def _store(self, dispute: Dispute, answer: Answer) -> None:
        stamp, offered = self.study.stamp("verdicts", "created_at"), dict.fromkeys(dispute.candidates)
        opinion = Opinion(self.annotator, answer, REVIEW, stamp, new_uid(), self._units[dispute.key], True, offered)
        opinions.append(self.study, opinions.as_row(opinion))
