"""Items that need a review, and what reviewers settled on."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cp_tui.study.rounds import items, judgments, retirements
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import Task


@dataclass(frozen=True)
class Review:
    item: Item
    judgments: list[Judgment]
    reason: str

    @property
    def labels(self) -> list[str]:
        """What somebody accepted, the most popular first, and the corpus's answer."""
        votes = Counter(label for judgment in self.judgments for label in judgment.accepted)
        original = [self.item.original] if self.item.original else []
        return list(dict.fromkeys([*(label for label, _ in votes.most_common()), *original]))


def reason(task: Task, item: Item, given: Sequence[Judgment]) -> str | None:
    """Why an item needs a review, if it does."""
    flagged = any(judgment.outcome == "flagged" for judgment in given)
    if task.has_one_answer and any(item.original in judgment.rejected for judgment in given):
        return f"The corpus's {task.labels.noun} was rejected."
    accepted = {label for judgment in given for label in judgment.accepted}
    if any(accepted.intersection(judgment.rejected) for judgment in given):
        return "Annotators disagree, and it was flagged." if flagged else "Annotators disagree."
    return "Flagged as broken or offensive." if flagged else None


def waiting(study: Study, task: Task, settled_too: bool = False) -> list[Review]:
    with study.reading():
        done = set() if settled_too else {*settled(study), *retirements.retired(study)}
        by_item = judgments.counting(judgments.counted_history(study, task))
        return [
            Review(item, by_item[item.uid], why)
            for item in items.of_task(study, task)
            if item.uid in by_item and item.uid not in done and item.counts
            if (why := reason(task, item, by_item[item.uid]))
        ]


def settled(study: Study) -> dict[str, list[str]]:
    """The labels that each reviewed item was last settled on."""
    rows = study.db.execute("SELECT item, accepted FROM resolutions WHERE reviewer NOT IN excluded ORDER BY created_at")
    return {item: json.loads(accepted) for item, accepted in rows}


def settle(study: Study, item: Item, reviewer: str, accepted: list[str]) -> None:
    row = {"uid": new_uid(), "item": item.uid, "reviewer": reviewer, "accepted": accepted}
    with study.writing():
        study.insert("resolutions", [row | {"created_at": study.stamp("resolutions", "created_at")}])


def flagged(study: Study) -> list[str]:
    """The items that anybody's present answer flags, even if they are excluded."""
    by_task = (judgments.counting(judgments.history(study, task)) for task in items.tasks(study))
    return [uid for each in by_task for uid, given in each.items() if any(one.outcome == "flagged" for one in given)]
