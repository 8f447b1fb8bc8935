"""The review of a corpus's units on which people differ, or that someone flagged or noted."""

from collections.abc import Sequence

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import REVIEW, Opinion
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Entry
from cp_tui.study.answering.reviewing import SETTLED, Dispute, ReviewSitting
from cp_tui.study.labelling import answered, corpus, opinions
from cp_tui.study.labelling.answer_kind import MOST_CANDIDATES, AnswerKind
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import CorpusQueue
from cp_tui.study.storage.file import Study, new_uid

_SEEN = "It needs another opinion, and you have seen its answers."


class CorpusReview(ReviewSitting):
    _table = "verdicts"

    def __init__(self, study: Study, labelling: Labelling, reviewer: str, settled_too: bool = False) -> None:
        self.noun, self._locate, self._texts = labelling.noun, corpus.Locator(study), answered.Texts(study)
        super().__init__(study, labelling.task, reviewer, settled_too)
        self._queue = CorpusQueue(study, self.annotator)

    @property
    def kind(self) -> AnswerKind:
        return self._state.labelling.kind

    def _read(self) -> LabellingState:
        self._state = state = LabellingState(self.study)
        self._read_up_to = self.study.value("SELECT ifnull(max(rowid), 0) FROM verdicts")
        self._seen = opinions.units_of(self.study, self.annotator)
        self._glimpsed = opinions.glimpsed_by(self.study, self.annotator)
        self._annotates = bool(opinions.count_by(self.study, self.annotator))
        return state

    def _is_hidden(self, unit: int) -> bool:
        """Someone who also annotates does not see a lone opinion, since they may be needed for the second."""
        settled = self._state.distinct[unit]
        awaits_a_second = self._state.labelling.overlap > 1 and bool(settled.needs) and len(settled.opinions) < 2
        return awaits_a_second and self._annotates and unit not in self._seen

    def _find_disputes(self) -> list[Dispute]:
        state = self._read()
        reasons = {unit: SETTLED for unit, each in state.distinct.items() if self._settled_too and each.is_reviewed}
        if state.freeze and self._annotates and state.labelling.overlap > 1:
            reasons |= dict.fromkeys(self._glimpsed & state.asked.keys() & state.distinct.keys(), _SEEN)
        reasons |= state.reasons_to_review
        return [self._dispute(unit, reason) for unit, reason in sorted(reasons.items()) if not self._is_hidden(unit)]

    def _dispute(self, unit: int, reason: str) -> Dispute:
        """No order may tell which label is the machine's, since the unit may be in the sample."""
        state, first = self._state, opinions.first_on(self.study, unit)
        kind, (query, _, display) = state.labelling.kind, self._locate(state.labelling, unit)
        given = kind.keys([*(each.answer for each in state.distinct[unit].opinions), state.distinct[unit].answer])
        listed = kind.offer(
            dict.fromkeys([*dict.fromkeys([*given, *(first.offered if first else ())])][:MOST_CANDIDATES]), False
        )
        return Dispute(
            answered.key_of(state.labelling, unit),
            reason,
            state.distinct[unit],
            notes=state.notes.get(unit, ()),
            query=query,
            mode=kind.mode,
            marked=kind.first_marks({}),
            candidates=[*listed],
            subject=notes.about_unit(unit),
            display=display,
            read_up_to=self._read_up_to,
        )

    def entries(self) -> list[Entry]:
        with self.study.reading():
            state, found = self._read(), []
            texts = self._texts.of(state.labelling, state.distinct.keys())
        for unit in sorted(state.distinct, key=lambda each: state.histories[each][0].created_at, reverse=True):
            key, settled = answered.key_of(state.labelling, unit), state.distinct[unit]
            if self._is_hidden(unit):
                found.append(Entry(key, texts[unit], None, settled.opinions))
            else:
                found.append(Entry(key, texts[unit], settled.answer, settled.opinions, state.notes.get(unit, ())))
        return found

    def _last_decided(self, key: str) -> str:
        sql = "SELECT max(+created_at) FROM verdicts WHERE unit = ? AND stage = ?"
        return self.study.value(sql, answered.unit_of(key), REVIEW) or ""

    def _was_answered_since(self, dispute: Dispute) -> bool:
        sql = "SELECT 1 FROM verdicts WHERE unit = ? AND +rowid > ? AND stage != ?"
        return bool(self.study.value(sql, answered.unit_of(dispute.key), dispute.read_up_to, REVIEW))

    def _dispute_about(self, entry: Entry) -> Dispute:
        unit = answered.unit_of(entry.key)
        return self._dispute(unit, self._state.distinct[unit].reason_to_review)

    @property
    def why_no_doubts(self) -> str:
        return answered.why_no_doubts(self.study)

    def _glimpse(self, keys: Sequence[str]) -> None:
        """It is recorded even where no blind opinion is wanted now, since a pilot or a second opinion may be added."""
        units = [answered.unit_of(key) for key in keys]
        seen = [unit for unit in units if unit not in self._glimpsed and self._shows_a_colleagues_answer(unit)]
        if not seen or (self.study.refusal and not self._state.pilot and self._state.labelling.overlap == 1):
            return  # A study that cannot be written may still be searched, if it wants no blind opinions.
        opinions.glimpse(self.study, self.annotator, seen)

    def _shows_a_colleagues_answer(self, unit: int) -> bool:
        settled = self._state.distinct[unit]
        return any(each.annotator != self.annotator for each in (*settled.opinions, settled.by))

    def _showing(self, dispute: Dispute) -> None:
        self._glimpse([dispute.key])

    def seeing(self, entries: Sequence[Entry]) -> None:
        self._glimpse([each.key for each in entries if each.answer])

    def _store(self, dispute: Dispute, answer: Answer) -> None:
        unit, offered = answered.unit_of(dispute.key), dict.fromkeys(dispute.candidates)
        opinion = Opinion(self.annotator, answer, REVIEW, "", new_uid(), unit, True, offered)
        opinion.suggested, opinion.additions = dispute.was_doubted, len(self.task.labels.added_at)
        self._queue.submit(opinion)
