"""The settled answers of a round's items, and the review of those that need one."""

import json
from collections.abc import Iterable, Mapping, Sequence

from cp_tui.annotation.answers import SKIPPED, Answer, SeveralLabels
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW, Opinion, Settled, settle
from cp_tui.annotation.relabelling import still_standing
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Chances, Entry
from cp_tui.study.answering.reviewing import SETTLED, Dispute, ReviewSitting, most_accepted_first
from cp_tui.study.rounds import items, judgments, predictions, retirements, rounds
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import Task


def decisions(study: Study) -> dict[str, Opinion]:
    """What the latest review of each item decided."""
    sql = "SELECT item, reviewer, accepted, created_at FROM resolutions WHERE reviewer NOT IN excluded ORDER BY 4"
    return {
        item: Opinion(reviewer, SeveralLabels(json.loads(accepted)), REVIEW, created_at)
        for item, reviewer, accepted, created_at in study.db.execute(sql)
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

    def _read(self) -> None:
        study, task = self.study, self.task
        self._read_up_to = study.value("SELECT ifnull(max(rowid), 0) FROM judgments")
        self._by_item = judgments.counting(judgments.counted_history(study, task))
        self._answers, self._notes = settled(study, task, self._by_item), notes.by_subject(study)
        self._items = {it.uid: it for it in items.of_task(study, task) if it.uid in self._answers and it.counts}
        self._picks_one = {each.uid: each.mode.picks_one and task.has_one_answer for each in rounds.every(study)}
        self.retired = retirements.retired(study)

    def _reason(self, uid: str) -> str:
        found = self._answers[uid]
        noted = notes.NOTED * notes.are_unseen(self._notes.get(uid, ()), found)
        return reason_to_review(self.task, self._items[uid], found, self._by_item[uid]) or noted

    def _find_disputes(self) -> list[Dispute]:
        self._read()
        return [
            self._dispute(uid, reason or SETTLED)
            for uid in self._items
            if ((reason := self._reason(uid)) and uid not in self.retired)
            or (self._settled_too and (reason or self._answers[uid].is_reviewed))
        ]

    def _dispute(self, uid: str, reason: str) -> Dispute:
        item, found, labels = self._items[uid], self._answers[uid], self.task.labels
        listed = list(dict.fromkeys([*most_accepted_first(found), *filter(None, [item.original])]))
        return Dispute(
            uid,
            reason,
            found,
            item.original,
            self._notes.get(uid, ()),
            query=item.query,
            mode=Mode.FIRST if self._picks_one[item.round] else Mode.MARK,
            candidates=list(labels.of_item(item.query).ids) if item.query.options else listed,
            spellings=item.spellings,
            subject=uid,
            read_up_to=self._read_up_to,
        )

    def _dispute_about(self, entry: Entry) -> Dispute:
        return self._dispute(entry.key, self._reason(entry.key))

    def entries(self) -> list[Entry]:
        with self.study.reading():
            self._read()
        found = ((uid, item, self._answers[uid]) for uid, item in reversed(self._items.items()))
        return [
            Entry(uid, item.query.marked_text, settled.answer, settled.opinions, self._notes.get(uid, ()))
            for uid, item, settled in found
        ]

    def seeing(self, entries: Sequence[Entry]) -> None:
        with self.study.writing():
            for entry in entries:
                if any(each.annotator != self.annotator for each in entry.opinions):
                    judgments.expose(self.study, entry.key, self.annotator, "colleagues")

    def stored_chances(self) -> Chances:
        return predictions.chances(self.study, self.task, self.entries())

    def _showing(self, dispute: Dispute) -> None:
        judgments.expose(self.study, dispute.key, self.annotator, "colleagues")

    def _store(self, dispute: Dispute, answer: Answer) -> None:
        row = {"uid": new_uid(), "item": dispute.key, "reviewer": self.annotator, "accepted": answer.labels}
        self.study.insert("resolutions", [row | {"created_at": self.study.stamp("resolutions", "created_at")}])

    def toggle_retired(self, dispute: Dispute) -> Dispute | None:
        """Retire an item and move on, or bring it back and stay."""
        holds = dispute.key not in self.retired
        with self.study.writing():
            retirements.set_retired(self.study, [dispute.key], holds)
            following = self.save(dispute, SKIPPED) if holds else dispute
        self.retired ^= {dispute.key}
        return following
