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


def most_accepted_first(settled: Settled) -> list[str]:
    votes = [label for opinion in settled.opinions for label in opinion.answer.labels]
    return sorted(dict.fromkeys([*votes, *settled.answer.labels]), key=votes.count, reverse=True)


class ReviewSitting(Sitting[Dispute]):
    noun: str  # what one of the things reviewed is called

    def __init__(self, study: Study, task: Task, reviewer: str, settled_too: bool) -> None:
        super().__init__(study, task, reviewer)
        self._settled_too = settled_too
        self.retired: set[str] = set()
        self._begin()

    def _begin(self) -> None:
        with self.study.reading():
            self.disputes, self.judged = self._find_disputes(), 0
        self.decided = {each.key: each.settled.answer for each in self.disputes if each.settled.is_reviewed}
        self._done = {each.key for each in self.disputes if each.reason == SETTLED}

    def follow_the_labels(self) -> bool:
        before = list(self.task.labels.ids)
        if changed := super().follow_the_labels() and list(self.task.labels.ids) != before:
            self._begin()
        return changed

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
        self.require_admitted()
        self.require_present(answer)
        number = self.judged + (draft.earlier is None)
        with self.study.writing():
            if not answer.is_skip:
                self._store(draft, answer)
            following = self._open(number)
        self.judged = number
        if not answer.is_skip:
            self.decided[draft.key] = answer
            self._done.add(draft.key)
        return following
