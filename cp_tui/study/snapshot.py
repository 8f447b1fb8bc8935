"""One consistent view of a task's items, judgments and predictions. Taking it only reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cp_tui.study import items, judgments, predictions, queue, reviews
from cp_tui.study.file import Study
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.models import StudyModel
from cp_tui.study.predictions import Prediction
from cp_tui.study.sources import Source
from cp_tui.tasks import Task


@dataclass
class Snapshot:
    task: Task
    models: Sequence[StudyModel]
    items: list[Item]  # in queue order
    history: list[Judgment]  # every revision, practice aside
    unfinished: set[str]
    settled: dict[str, list[str]]  # by reviews, of any task
    predictions: dict[tuple[str, str], Prediction]  # by the uids of item and model

    @classmethod
    def take(cls, study: Study, task: Task, models: Sequence[StudyModel] = ()) -> "Snapshot":
        with study.reading():
            found = items.of_task(study, task)
            counted = {item.uid for item in found if item.role != "practice"}
            history = [judgment for judgment in judgments.counted_history(study, task) if judgment.item in counted]
            predicted = {}
            for model in models:
                predicted.update(predictions.of_model(study, model.uid))
            return cls(task, models, found, history, queue.unfinished(study, task), reviews.settled(study), predicted)

    @cached_property
    def judgments(self) -> dict[str, list[Judgment]]:
        """Those that count, by item."""
        return judgments.counting(self.history)

    @cached_property
    def counted_items(self) -> list[Item]:
        return [item for item in self.items if item.role != "practice"]

    @property
    def counted_judgments(self) -> list[Judgment]:
        return [judgment for given in self.judgments.values() for judgment in given]

    @property
    def fully_predicted(self) -> bool:
        """False after merging copies that had different models."""
        return len(self.predictions) == len(self.items) * len(self.models)

    def only(self, *sources: Source) -> "Snapshot":
        """The items and judgments of some sources. No crowd is waited for."""
        texts = {item.uid: item.source for item in self.items}

        def wanted(item: str, crowd: bool) -> bool:
            return Source(texts[item], crowd) in sources

        history = [given for given in self.history if wanted(given.item, given.annotator == judgments.CROWD)]
        judged = {given.item for given in history}
        # An item that came in for a crowd alone, with no known answer, is nothing to its text's other source.
        others = {item.uid for item in self.items if wanted(item.uid, crowd=False) and (item.overlap or item.original)}
        return replace(
            self,
            items=[item for item in self.items if item.uid in judged or item.uid in others],
            history=history,
            unfinished={uid for uid in self.unfinished if wanted(uid, crowd=False)},
        )

    def accepted(self, item: Item) -> set[str]:
        return {label for judgment in self.judgments.get(item.uid, ()) for label in judgment.accepted}
