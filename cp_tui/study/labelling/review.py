"""The review of a corpus's units on which people differ, or that someone flagged or noted."""

from collections.abc import Collection

from cp_tui.annotation.opinions import Settled
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Described
from cp_tui.study.answering.reviewing import SETTLED, Agenda, Dispute, ReviewSitting
from cp_tui.study.judgments import exposures
from cp_tui.study.judgments.record import Judgment, is_a_unit, item_of, unit_of
from cp_tui.study.judgments.stored import OwnAnswers
from cp_tui.study.labelling import answered, corpus, opinions
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES, AnswerKind
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import CorpusQueue
from cp_tui.study.storage.file import Study

_SEEN = "It needs another opinion, and you have seen its answers."


class CorpusReview(ReviewSitting):
    def __init__(self, study: Study, labelling: Labelling, reviewer: str, settled_too: bool = False) -> None:
        self.noun, self._locate, self._texts = labelling.noun, corpus.Locator(study), answered.Texts(study)
        super().__init__(study, labelling.task, reviewer, settled_too)
        self._queue = CorpusQueue(study, self.annotator)

    @property
    def kind(self) -> AnswerKind:
        return self._state.labelling.kind

    def _read(self) -> Agenda:
        self._state = state = LabellingState(self.study)
        reasons = {unit: SETTLED for unit, each in state.distinct.items() if self._settled_too and each.is_reviewed}
        hidden: set[str] = set()
        if state.labelling.overlap > 1 and OwnAnswers(self.study, self.annotator, None).item_count():
            seen = {unit_of(item) for item in exposures.seen_by(self.study, self.annotator) if is_a_unit(item)}
            hidden = self._lone_opinions(seen)
            if state.freeze:
                reasons |= dict.fromkeys(seen & state.asked.keys() & state.distinct.keys(), _SEEN)
        reasons |= state.reasons_to_review
        in_order = sorted(state.distinct, key=lambda unit: state.histories[unit][0].created_at)
        return Agenda(
            {item_of(unit): state.distinct[unit] for unit in in_order},
            {item_of(unit): reasons[unit] for unit in sorted(reasons)},
            notes.by_subject(self.study),
            hidden,
        )

    def _lone_opinions(self, seen: set[int]) -> set[str]:
        """Someone who also annotates does not see a colleague's lone opinion. They may be needed for the second."""
        known = seen | opinions.units_of(self.study, self.annotator)
        return {
            item_of(unit)
            for unit, settled in self._state.distinct.items()
            if settled.needs and len(settled.opinions) < 2 and unit not in known
        }

    def _dispute(self, subject: str, reason: str, settled: Settled) -> Dispute:
        """No order may tell which label is the machine's, since the unit may be in the sample."""
        labelling, unit = self._state.labelling, unit_of(subject)
        query, _, display = self._locate(labelling, unit)
        first = opinions.first_on(self.study, unit)
        given = self.kind.keys([*(each.answer for each in settled.opinions), settled.answer])
        listed = list(dict.fromkeys([*given, *(first.rows if first else ())]))
        return Dispute(
            answered.key_of(labelling, unit),
            reason,
            settled,
            query=query,
            mode=self.kind.mode,
            marked=self.kind.first_marks({}),
            candidates=list(self.kind.offer(dict.fromkeys(listed[:MOST_CANDIDATES]), with_chances=False)),
            subject=subject,
            display=display,
        )

    def _described(self, subjects: Collection[str]) -> dict[str, Described]:
        return self._texts.of(self._state.labelling, subjects)

    @property
    def why_no_doubts(self) -> str:
        return answered.why_no_doubts(self.study)

    @property
    def _must_record_what_is_seen(self) -> bool:
        return bool(self._state.pilot) or self._state.labelling.overlap > 1

    def _submit(self, decision: Judgment) -> None:
        self._queue.submit(decision)
