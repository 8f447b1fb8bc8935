"""The settled answers of a round's items, and the review of those that need one."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from cp_tui.annotation.answers import SKIPPED
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW, Opinion, Settled, settle
from cp_tui.annotation.relabelling import still_standing
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Chances, Described
from cp_tui.study.answering.reviewing import SETTLED, Agenda, Dispute, ReviewSitting, most_accepted_first
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import items, judgments, predictions, queue, retirements, rounds
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


def decisions(study: Study) -> dict[str, Opinion]:
    """What the latest review of each item decided."""
    rest = "WHERE unit IS NULL AND stage = ? AND annotator NOT IN excluded ORDER BY +created_at"
    return {
        each.item: Opinion(each.annotator, each.answer, REVIEW, each.created_at)
        for each in stored.read(study, rest, REVIEW)
    }


def settled(study: Study, task: Task, by_item: Mapping[str, Sequence[Judgment]] | None = None) -> dict[str, Settled]:
    """Settles each item from the judgments that count. A caller that has read those already may pass them."""
    by_item = judgments.counting(judgments.counted_history(study, task)) if by_item is None else by_item
    decided, found = decisions(study), {}
    for uid, given in by_item.items():
        review = still_standing(filter(None, [decided.get(uid)]), task.labels.present)
        history = [*(each.opinion(task) for each in given), *review]
        found[uid] = settle(sorted(history, key=lambda opinion: opinion.created_at))
    return found


def reason_to_review(task: Task, item: Item, found: Settled, given: Sequence[Judgment]) -> str:
    if task.has_one_answer and not found.is_reviewed and any(item.original in each.rejected for each in given):
        return f"The known {task.labels.noun} was rejected."
    return found.reason_to_review


def awaiting_review(study: Study, task: Task, chosen: Iterable[Item]) -> set[str]:
    by_item = judgments.counting(judgments.counted_history(study, task))
    answers = settled(study, task, by_item)
    return {
        it.uid for it in chosen if it.uid in answers and reason_to_review(task, it, answers[it.uid], by_item[it.uid])
    }


def flagged(study: Study) -> list[str]:
    """The items that anybody's present answer flags, even if that person is excluded."""
    by_task = (judgments.counting(judgments.history(study, task)) for task in items.tasks(study))
    return [uid for each in by_task for uid, given in each.items() if any(one.outcome == "flagged" for one in given)]


class RoundReview(ReviewSitting):
    noun = "item"

    def __init__(self, study: Study, task: Task, reviewer: str, settled_too: bool = False) -> None:
        super().__init__(study, task, reviewer, settled_too)

    def _read(self) -> Agenda:
        study, task = self.study, self.task
        by_item = judgments.counting(judgments.counted_history(study, task))
        answers, left = settled(study, task, by_item), notes.by_subject(study)
        self._items = {it.uid: it for it in items.of_task(study, task) if it.uid in answers and it.counts}
        self._picks_one = {each.uid: each.mode.picks_one and task.has_one_answer for each in rounds.every(study)}
        self.retired = retirements.retired(study)
        reasons = {}
        for uid, item in self._items.items():
            reason = reason_to_review(task, item, answers[uid], by_item[uid])
            if not reason and notes.are_unseen(left.get(uid, ()), answers[uid]):
                reason = notes.NOTED
            if reason and (self._settled_too or uid not in self.retired):
                reasons[uid] = reason
            elif self._settled_too and answers[uid].is_reviewed:
                reasons[uid] = SETTLED
        also_annotates = stored.OwnAnswers(study, self.annotator, task).item_count()
        hidden = queue.may_come_to(study, task, self.annotator) if also_annotates else set()
        return Agenda({uid: answers[uid] for uid in self._items}, reasons, left, hidden)

    def _dispute(self, subject: str, reason: str, settled: Settled) -> Dispute:
        item = self._items[subject]
        if item.query.options:
            candidates = list(self.task.labels.of_item(item.query).ids)
        else:
            candidates = list(dict.fromkeys([*most_accepted_first(settled), *filter(None, [item.original])]))
        return Dispute(
            subject,
            reason,
            settled,
            item.original,
            query=item.query,
            mode=Mode.FIRST if self._picks_one[item.round] else Mode.MARK,
            candidates=candidates,
            spellings=item.spellings,
            subject=subject,
        )

    def _described(self, subjects: Collection[str]) -> dict[str, Described]:
        return {uid: Described(uid, self._items[uid].query.marked_text) for uid in subjects}

    def stored_chances(self) -> Chances:
        return predictions.chances(self.study, self.task, self.entries())

    def _submit(self, decision: Judgment) -> None:
        stored.append(self.study, decision)

    def toggle_retired(self, dispute: Dispute) -> Dispute | None:
        """Retire an item and move on, or bring it back and stay."""
        holds = dispute.subject not in self.retired
        with self.study.writing():
            retirements.set_retired(self.study, [dispute.subject], holds)
            following = self.save(dispute, SKIPPED) if holds else dispute
        self.retired = retirements.retired(self.study)
        return following
