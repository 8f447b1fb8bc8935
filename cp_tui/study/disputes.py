"""Items that need a second look, and how a reviewer settled them."""

import json
from collections import Counter
from dataclasses import dataclass

from cp_tui.study import items, judgments
from cp_tui.study.file import Study, new_uid, now
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.tasks import Task


@dataclass(frozen=True)
class Dispute:
    item: Item
    judgments: list[Judgment]
    reason: str

    @property
    def labels(self) -> list[str]:
        """What somebody accepted, the most popular first, and the corpus's answer."""
        votes = Counter(label for judgment in self.judgments for label in judgment.accepted)
        original = [self.item.original] if self.item.original else []
        return list(dict.fromkeys([*(label for label, _ in votes.most_common()), *original]))


def reason(task: Task, item: Item, given: list[Judgment]) -> str | None:
    if not task.masked and any(item.original in judgment.rejected for judgment in given):
        return "The corpus's tag was rejected."
    accepted = {label for judgment in given for label in judgment.accepted}
    if any(accepted.intersection(judgment.rejected) for judgment in given):
        return "Annotators disagree."
    return "Flagged as broken or offensive." if any(j.outcome == "flagged" for j in given) else None


def disputes(study: Study, task: Task, settled_too: bool = False) -> list[Dispute]:
    with study.reading():
        done = {} if settled_too else settlements(study)
        by_item = judgments.counting(judgments.history(study, task))
        return [
            Dispute(item, by_item[item.uid], why)
            for item in items.of_task(study, task)
            if item.uid in by_item and item.uid not in done and item.role != "practice"
            if (why := reason(task, item, by_item[item.uid]))
        ]


def settlements(study: Study) -> dict[str, list[str]]:
    """The labels that each reviewed item was last settled on."""
    rows = study.db.execute("SELECT item, accepted FROM resolutions ORDER BY created_at")
    return {item: json.loads(accepted) for item, accepted in rows}


def settle(study: Study, item: Item, reviewer: str, accepted: list[str]) -> None:
    row = {
        "uid": new_uid(),
        "item": item.uid,
        "reviewer": reviewer,
        "accepted": accepted,
        "created_at": now(),
    }
    with study.writing():
        study.insert("resolutions", [row])
