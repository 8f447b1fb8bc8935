"""An annotator's sitting: saving, going back and searching one's own answers, in a round or a labelling."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Described, Entry
from cp_tui.study.answering.in_reach import Commonest
from cp_tui.study.answering.notes import Note
from cp_tui.study.answering.sitting import D, Sitting
from cp_tui.study.answering.unsaved import UnsavedAnswers
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.judgments.stored import OwnAnswers


class AnnotatorSitting(Sitting[D]):
    def _begin(self, own: OwnAnswers) -> None:
        """Call this once the queue is there."""
        self._own = own
        self._commonest: Commonest | None = None  # It is counted when it is first wanted.
        self._present: dict[str, Judgment | None] = {}  # by item, for the list of recent answers
        self.unsaved = UnsavedAnswers(self.study, self.annotator)
        self._save_those_kept()
        self.count_again()

    @abstractmethod
    def _judgment(self, draft: D, answer: Answer) -> Judgment: ...

    @abstractmethod
    def _submit(self, judgment: Judgment) -> None:
        """Store a judgment through the queue."""

    @abstractmethod
    def _following(self, draft: D) -> D | None:
        """What to answer after a draft that has just been submitted."""

    def _committed(self, draft: D, judgment: Judgment, following: D | None) -> None:
        """Change the sitting's own state, which must wait until the save has succeeded."""

    @abstractmethod
    def _reopened_from(self, given: Judgment) -> D: ...

    @abstractmethod
    def _described(self, subjects: Collection[str]) -> dict[str, Described]: ...

    @abstractmethod
    def _asks_about(self, judgment: Judgment) -> bool:
        """Whether a judgment belongs to this sitting's round or corpus."""

    def _submit_kept(self, judgment: Judgment) -> None:
        self._submit(judgment)

    def _save_those_kept(self) -> None:
        """Store the answers that an earlier sitting could not, unless their items have been answered since."""
        for judgment, file in self.unsaved.waiting():
            if not self._asks_about(judgment):
                continue
            with self.study.writing():
                latest = stored.latest(self.study, judgment.item, self.annotator)
                is_outdated = latest and latest.created_at >= judgment.created_at
                if not is_outdated and not stored.has(self.study, judgment.uid):
                    self._submit_kept(judgment)
            file.unlink()

    def count_again(self) -> None:
        self.judged = self._own.item_count()

    def save(self, draft: D, answer: Answer) -> D | None:
        self.require_acceptable(draft, answer)  # If the study is locked, the answer is kept without a further check.
        judgment = self._judgment(draft, answer).with_in_reach(draft.in_reach)
        with self.unsaved.saving(judgment):
            self.require_acceptable(draft, answer)
            is_new = not self._own.has_answered(judgment.item)
            self._submit(judgment)
            following = self._following(draft)
        self.judged += is_new
        self._present[judgment.item] = judgment
        if self._commonest:
            self._commonest.count(judgment.item, answer)
        self._committed(draft, judgment, following)
        return following

    def _commonest_for(self, draft: D) -> str | None:
        if not self._commonest or self._commonest.labels is not self.task.labels:
            counted = Commonest(self.task.labels)
            for item, answer in self._own.answers():
                counted.count(item, answer)
            self._commonest = counted
        return self._commonest.label

    def revisit(self, back: int) -> D | None:
        item = self._own.item_asked(back)
        given = stored.latest(self.study, item, self.annotator) if item else None
        if not given:
            return None
        if given.mode.is_experiment:
            raise CpTuiError("In this round, an answer cannot be changed.")
        return self._reopened_from(given)

    def entries(self) -> list[Entry]:
        with self.study.reading():
            return self._as_entries(self._own.latest_first(), notes.by_subject(self.study))

    def recent(self, count: int) -> list[Entry]:
        items = self._own.items_asked(count)
        for item in items:
            if item not in self._present:
                self._present[item] = stored.latest(self.study, item, self.annotator)
        answers = [(back, given) for back, item in enumerate(items, start=1) if (given := self._present[item])]
        return self._as_entries(answers, {})

    def _as_entries(self, answers: list[tuple[int, Judgment]], left: Mapping[str, Sequence[Note]]) -> list[Entry]:
        answers = [(back, given) for back, given in answers if not given.mode.is_experiment]
        described, entries = self._described({given.item for _, given in answers}), []
        for back, given in answers:
            opinion = given.as_counted(self.task.labels).opinion(self.task)
            own_notes = [note for note in left.get(given.item, ()) if note.annotator == self.annotator]
            entries.append(Entry(given.item, *described[given.item], opinion.answer, [opinion], own_notes, back))
        return entries
