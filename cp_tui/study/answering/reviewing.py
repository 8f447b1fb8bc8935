"""A review, in which someone sees what each person said about a unit and decides. Their opinions stay as they are."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cp_tui.annotation.answers import SKIPPED, Answer
from cp_tui.annotation.opinions import Settled
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Entry
from cp_tui.study.answering.notes import Note
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

SETTLED = "Already settled."


@dataclass
class Dispute(Draft):
    key: str  # an item's uid, or a corpus's unit as the CSV export names it
    reason: str
    settled: Settled
    known: str | None = None  # an item's own answer
    notes: Sequence[Note] = ()
    read_up_to: int = 0  # the row number of the study's newest answer when it was read


def most_accepted_first(settled: Settled) -> list[str]:
    votes = [label for opinion in settled.opinions for label in opinion.answer.labels]
    return sorted(dict.fromkeys([*votes, *settled.answer.labels]), key=votes.count, reverse=True)


class ReviewSitting(Sitting[Dispute]):
    noun: str  # what one of the things reviewed is called
    _table = "resolutions"  # where its decisions are stored

    def __init__(self, study: Study, task: Task, reviewer: str, settled_too: bool) -> None:
        super().__init__(study, task, reviewer)
        self._settled_too = settled_too
        self.retired: set[str] = set()
        self._begin()

    def _begin(self) -> None:
        with self.study.reading():
            self.disputes, self.judged = list(self._find_disputes()), 0
            self._listed_at = self.study.stamp(self._table, "created_at")
        self.decided = {each.key: each.settled.answer for each in self.disputes if each.settled.is_reviewed}
        self._done = {each.key for each in self.disputes if each.reason == SETTLED}
        self._decided_here: set[str] = set()

    def follow_the_labels(self) -> bool:
        if changed := super().follow_the_labels():
            self._begin()
        return changed

    def _asked_again(self, draft: Dispute, back: int) -> Dispute | None:
        """The list has begun afresh. A dispute that someone was working on stays on screen."""
        if not draft.is_begun:
            return self.next()
        if draft.earlier is None and any(each.key == draft.key for each in self.disputes):
            self.disputes.sort(key=lambda each: each.key != draft.key)
            return self.next()
        entry = next((each for each in self.entries() if each.key == draft.key and each.answer), None)
        return self.reopen(entry) if entry else self.next()

    def why_overtaken(self, draft: Dispute) -> str:
        if draft.earlier is not None or draft.key in self._decided_here:
            return ""
        if self._last_decided(draft.key) >= self._listed_at:
            return f"Another review has just settled that {self.noun}. Press / to find it and see the decision."
        if self._was_answered_since(draft):
            return f"Someone has just given or changed an answer to that {self.noun}, so it is read again."
        return ""

    def _was_answered_since(self, dispute: Dispute) -> bool:
        sql = "SELECT 1 FROM judgments WHERE item = ? AND +rowid > ?"
        return bool(self.study.value(sql, dispute.key, dispute.read_up_to))

    def _read_again_from(self, number: int) -> None:
        """The disputes to come keep their order, and any that has gone is dropped."""
        with self.study.reading():
            fresh = {each.key: each for each in self._find_disputes()}
        self.disputes[number:] = [fresh[each.key] for each in self.disputes[number:] if each.key in fresh]

    def _last_decided(self, key: str) -> str:
        """When a review last settled this, or "" if none has."""
        return self.study.value("SELECT max(created_at) FROM resolutions WHERE item = ?", key) or ""

    @abstractmethod
    def _find_disputes(self) -> Sequence[Dispute]: ...

    @abstractmethod
    def _dispute_about(self, entry: Entry) -> Dispute: ...

    def reopen(self, entry: Entry) -> Dispute | None:
        if not entry.answer:
            raise CpTuiError("You may yet be asked about that one, so its answers stay hidden until it has two.")
        self._showing(dispute := self._dispute_about(entry))
        return dispute.reopened(entry.answer)

    @abstractmethod
    def _store(self, dispute: Dispute, answer: Answer) -> None: ...

    def _showing(self, dispute: Dispute) -> None:
        """Record that the reviewer sees these opinions, if that matters."""

    @property
    def unsettled(self) -> int:
        return sum(each.key not in self._done and each.key not in self.retired for each in self.disputes)

    def _open(self, number: int) -> Dispute | None:
        while number < len(self.disputes) and self.why_overtaken(self.disputes[number]):
            if self._was_answered_since(self.disputes[number]):
                self._read_again_from(number)
            else:
                del self.disputes[number]
        if number == len(self.disputes):
            return None
        self._showing(dispute := self.disputes[number])
        return replace(dispute.reopened(self.decided.get(dispute.key, SKIPPED)), earlier=None)

    def next(self) -> Dispute | None:
        return self._open(self.judged)

    def revisit(self, back: int) -> Dispute | None:
        if back > self.judged:
            return None
        dispute = self.disputes[self.judged - back]
        return dispute.reopened(self.decided.get(dispute.key, SKIPPED))

    def save(self, draft: Dispute, answer: Answer) -> Dispute | None:
        """A skip leaves it for later."""
        number = self.judged + (draft.earlier is None)
        with self.study.writing():
            self.require_acceptable(draft, answer)
            if not answer.is_skip:
                self._store(draft, answer)
                self._decided_here.add(draft.key)
            following = self._open(number)
        self.judged = number
        if not answer.is_skip:
            self.decided[draft.key] = answer
            self._done.add(draft.key)
        return following
