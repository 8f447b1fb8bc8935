"""The review of a corpus's units on which people differ, or that someone flagged."""

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW, Opinion
from cp_tui.study.answering.reviewing import SETTLED, Dispute, ReviewSitting, most_accepted_first
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import CorpusQueue
from cp_tui.study.labelling.steps import MOST_CANDIDATES
from cp_tui.study.storage.file import Study, new_uid


class CorpusReview(ReviewSitting):
    def __init__(self, study: Study, labelling: Labelling, reviewer: str, settled_too: bool = False) -> None:
        locate, disputes, self.noun = corpus.Locator(study, labelling), [], labelling.noun
        self._units: dict[str, int] = {}
        with study.reading():
            state = LabellingState(study)
            done = (unit for unit, each in state.settled.items() if settled_too and each.is_reviewed)
            for unit, reason in sorted((dict.fromkeys(done, SETTLED) | state.reasons_to_review).items()):
                # No order may tell which label is the machine's, since the unit may be in the sample.
                settled, first = state.settled[unit], opinions.first_on(study, unit)
                wanted = dict.fromkeys([*most_accepted_first(settled), *(first.offered if first else ())])
                listed = sorted([*wanted][:MOST_CANDIDATES], key=labelling.task.labels.ids.index)
                self._units[key := f"{labelling.noun}-{unit + 1}"] = unit
                disputes.append(
                    Dispute(key, reason, settled, query=locate(unit)[0], mode=Mode.LABEL, candidates=listed)
                )
        super().__init__(study, labelling.task, reviewer, disputes)
        self._queue = CorpusQueue(study, self.annotator)

    def _store(self, dispute: Dispute, answer: Answer) -> None:
        unit, offered = self._units[dispute.key], dict.fromkeys(dispute.candidates)
        self._queue.submit(Opinion(self.annotator, answer, REVIEW, "", new_uid(), unit, True, offered))
