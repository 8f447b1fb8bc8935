"""A review, in which someone sees what each person said about a unit and decides. Their opinions stay as they are."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from cp_tui.annotation.answers import SKIPPED, Answer
from cp_tui.annotation.opinions import REVIEW, Settled
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Described, Entry
from cp_tui.study.answering.notes import Note
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.judgments import exposures, stored
from cp_tui.study.judgments.record import Judgment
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
    read_up_to: int = 0  # the number of the study's newest judgment when it was read


class Agenda(NamedTuple):
    """What a review has to go on. Each part is by subject."""

    settled: dict[str, Settled]  # in the order of the work
    reasons: dict[str, str]  # for the subjects to review, in the order to review them
    notes: Mapping[str, Sequence[Note]]
    hidden: Set[str] = frozenset()  # This reviewer may yet be asked about them.


def most_accepted_first(settled: Settled) -> list[str]:
    votes = [label for opinion in settled.opinions for label in opinion.answer.labels]
    return sorted(dict.fromkeys([*votes, *settled.answer.labels]), key=votes.count, reverse=True)


def _agreed(dispute: Dispute) -> Answer:
    """The part of the answer that everyone who answered gave. Where one answer is picked, there are no parts."""
    given = [each.answer for each in dispute.settled.opinions if not each.answer.is_skip]
    if not given or dispute.mode.picks_one:
        return SKIPPED
    return reduce(lambda one, other: one.in_common_with(other), given)


class ReviewSitting(Sitting[Dispute]):
    noun: str  # what one of the things reviewed is called

    def __init__(self, study: Study, task: Task, reviewer: str, settled_too: bool) -> None:
        super().__init__(study, task, reviewer)
        self._settled_too = settled_too
        self.retired: set[str] = set()
        self._begin()

    @abstractmethod
    def _read(self) -> Agenda: ...

    @abstractmethod
    def _dispute(self, subject: str, reason: str, settled: Settled) -> Dispute: ...

    @abstractmethod
    def _described(self, subjects: Collection[str]) -> dict[str, Described]: ...

    @abstractmethod
    def _submit(self, decision: Judgment) -> None: ...

    @property
    def _must_record_what_is_seen(self) -> bool:
        return True

    def _begin(self) -> None:
        self.disputes, self.judged = self._find_disputes(), 0
        self.decided = {each.subject: each.settled.answer for each in self.disputes if each.settled.is_reviewed}
        self._done = {each.subject for each in self.disputes if each.reason == SETTLED}
        self._decided_here: set[str] = set()

    def _read_afresh(self) -> Agenda:
        with self.study.reading():
            self._agenda, self._read_up_to = self._read(), stored.last_number(self.study)
        return self._agenda

    def _find_disputes(self) -> list[Dispute]:
        with self.study.reading():
            agenda = self._read_afresh()
            return [self._dispute_about(subject) for subject in agenda.reasons if subject not in agenda.hidden]

    def _dispute_about(self, subject: str) -> Dispute:
        agenda = self._agenda
        dispute = self._dispute(subject, agenda.reasons.get(subject, ""), agenda.settled[subject])
        dispute.notes, dispute.read_up_to = agenda.notes.get(subject, ()), self._read_up_to
        return dispute

    def follow_the_labels(self) -> bool:
        changed = super().follow_the_labels()
        if changed:
            self._begin()
        return changed

    def _asked_again(self, draft: Dispute, back: int) -> Dispute | None:
        """The list has begun afresh. A dispute that someone was working on stays on screen."""
        if not draft.is_begun:
            return self.next()
        if draft.earlier is None and any(each.subject == draft.subject for each in self.disputes):
            self.disputes.sort(key=lambda each: each.subject != draft.subject)
            return self.next()
        entry = next((each for each in self.entries() if each.subject == draft.subject and each.answer), None)
        return self.reopen(entry) if entry else self.next()

    def _since_it_was_read(self, dispute: Dispute) -> list[Judgment]:
        return stored.added_since(self.study, dispute.subject, dispute.read_up_to)

    def why_overtaken(self, draft: Dispute) -> str:
        if draft.earlier is not None or draft.subject in self._decided_here:
            return ""
        since = self._since_it_was_read(draft)
        if any(each.is_a_review for each in since):
            return f"Another review has just settled that {self.noun}. Press / to find it and see the decision."
        if since:
            return f"Someone has just given or changed an answer to that {self.noun}, so it is read again."
        return ""

    def _read_again_from(self, number: int) -> None:
        """The disputes to come keep their order, and any that has gone is dropped."""
        fresh = {each.subject: each for each in self._find_disputes()}
        self.disputes[number:] = [fresh[each.subject] for each in self.disputes[number:] if each.subject in fresh]

    def entries(self) -> list[Entry]:
        with self.study.reading():
            agenda = self._read_afresh()
            described = self._described(agenda.settled)
        entries = []
        for subject, settled in reversed(agenda.settled.items()):
            if subject in agenda.hidden:
                entries.append(Entry(subject, *described[subject], None, settled.opinions))
            else:
                left = agenda.notes.get(subject, ())
                entries.append(Entry(subject, *described[subject], settled.answer, settled.opinions, left))
        return entries

    def reopen(self, entry: Entry) -> Dispute | None:
        if not entry.answer:
            raise CpTuiError("You may yet be asked about that one, so its answers stay hidden for now.")
        dispute = self._dispute_about(entry.subject)
        self._showing(dispute)
        return dispute.reopened(entry.answer)

    def seeing(self, entries: Sequence[Entry]) -> None:
        shown = [each.subject for each in entries if each.answer]
        self._record_as_seen([subject for subject in shown if self._has_a_colleagues(self._agenda.settled[subject])])

    def _showing(self, dispute: Dispute) -> None:
        if dispute.known or self._has_a_colleagues(dispute.settled):
            self._record_as_seen([dispute.subject])

    def _has_a_colleagues(self, settled: Settled) -> bool:
        return any(each.annotator != self.annotator for each in (*settled.opinions, settled.by))

    def _record_as_seen(self, subjects: Sequence[str]) -> None:
        """A study that cannot be written may still be searched, if nothing in it depends on who has seen what."""
        if self.study.refusal and not self._must_record_what_is_seen:
            return
        new = [subject for subject in subjects if not exposures.has_seen(self.study, subject, self.annotator)]
        if new:
            exposures.record(self.study, self.annotator, new, exposures.COLLEAGUES)

    @property
    def unsettled(self) -> int:
        return sum(each.subject not in self._done and each.subject not in self.retired for each in self.disputes)

    @property
    def held_back(self) -> int:
        """How many more there are to review, which this reviewer may not see yet."""
        return len(self._agenda.reasons.keys() & self._agenda.hidden)

    def _open(self, number: int) -> Dispute | None:
        while number < len(self.disputes) and self.why_overtaken(self.disputes[number]):
            if all(each.is_a_review for each in self._since_it_was_read(self.disputes[number])):
                del self.disputes[number]
            else:
                self._read_again_from(number)
        if number == len(self.disputes):
            return None
        self._showing(self.disputes[number])
        return self._to_decide(self.disputes[number])

    def _as_decided(self, dispute: Dispute) -> Dispute:
        return dispute.reopened(self.decided.get(dispute.subject, SKIPPED))

    def _to_decide(self, dispute: Dispute) -> Dispute:
        """It starts from any earlier decision, or else from what everyone agreed on."""
        start = self.decided.get(dispute.subject) or _agreed(dispute)
        return replace(dispute.reopened(start), earlier=None)

    def recent(self, count: int) -> list[Entry]:
        seen = list(enumerate(reversed(self.disputes[max(0, self.judged - count) : self.judged]), start=1))
        described = self._described([each.subject for _, each in seen])
        return [
            Entry(each.subject, *described[each.subject], self.decided.get(each.subject, SKIPPED), [], back=back)
            for back, each in seen
        ]

    def next(self) -> Dispute | None:
        return self._open(self.judged)

    def revisit(self, back: int) -> Dispute | None:
        return self._as_decided(self.disputes[self.judged - back]) if back <= self.judged else None

    def _decision(self, dispute: Dispute, answer: Answer) -> Judgment:
        offered = dict.fromkeys(dispute.candidates)
        return replace(
            Judgment.of_answer(dispute.subject, self.annotator, answer, offered, dispute.was_doubted),
            stage=REVIEW,
            edit=True,
            additions=len(self.task.labels.added_at),
            created_at=stored.next_time(self.study),
        )

    def save(self, draft: Dispute, answer: Answer) -> Dispute | None:
        """A skip leaves it for later."""
        number = self.judged + 1 if draft.earlier is None else self.judged
        with self.study.writing():
            self.require_acceptable(draft, answer)
            if not answer.is_skip:
                self._submit(self._decision(draft, answer).with_in_reach(draft.in_reach))
                self._decided_here.add(draft.subject)
            following = self._open(number)
        self.judged = number
        if not answer.is_skip:
            self.decided[draft.subject] = answer
            self._done.add(draft.subject)
        return following
