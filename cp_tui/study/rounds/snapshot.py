"""One consistent view of a task's items, judgments and predictions. Taking it only reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people.names import CROWD
from cp_tui.study.rounds import items, judgments, predictions, queue, retirements, reviews, training_items
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.study.rounds.sources import Source
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


class LeftOut(NamedTuple):
    excluded_people: int = 0
    excluded_judgments: int = 0
    retired: int = 0
    retired_after_judging: int = 0

    @classmethod
    def of(cls, study: Study, task: Task, retired: Sequence[Item]) -> "LeftOut":
        sql = "SELECT count(DISTINCT annotator), count(*) FROM finished WHERE task = ? AND annotator IN excluded"
        people, count = study.db.execute(sql, [task.name]).fetchone()
        counted = {item.uid for item in retired if item.counts}
        return cls(people, count, len(counted), len(counted & retirements.judged(study)) if counted else 0)


@dataclass
class Snapshot:
    task: Task
    models: Sequence[StudyModel]
    items: list[Item]  # in queue order, without the retired
    history: list[Judgment]  # every revision that a calibration might use
    unfinished: set[str]
    reviewed: int  # This counts the reviewed items of every task.
    predictions: dict[tuple[str, str], Prediction]  # by the uids of item and model
    apart: list[Judgment] = field(default_factory=list)  # the revisions of trial answers and of check items
    left_out: LeftOut = LeftOut()
    retired: Sequence[Item] = ()
    seen_in_training: dict[str, set[str]] = field(default_factory=dict)  # the uids of items, by that of the model
    _parts: dict[frozenset[Source], "Snapshot"] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def take(cls, study: Study, task: Task, models: Sequence[StudyModel] = ()) -> "Snapshot":
        with study.reading():
            every, gone = items.of_task(study, task), retirements.retired(study)
            found = {item.uid: item for item in every if item.uid not in gone}
            history: list[Judgment] = []
            apart: list[Judgment] = []
            for judgment in judgments.counted_history(study, task):
                item = found.get(judgment.item)
                if item and item.role != "practice":
                    (history if item.counts and not judgment.mode.is_experiment else apart).append(judgment)
            stored = (pair for model in models for pair in predictions.of_model(study, model.uid).items())
            return cls(
                task,
                models,
                list(found.values()),
                history,
                queue.unfinished(study, task),
                len(reviews.decisions(study)),
                {key: prediction for key, prediction in stored if key[0] in found},
                apart,
                LeftOut.of(study, task, retired := [item for item in every if item.uid in gone]),
                retired,
                {model.uid: training_items.seen_in_training(task, every, model.learned_from) for model in models},
            )

    @cached_property
    def judgments(self) -> dict[str, list[Judgment]]:
        """The judgments that count, by item."""
        return judgments.counting(self.history)

    @cached_property
    def counted_items(self) -> list[Item]:
        return [item for item in self.items if item.counts]

    @cached_property
    def seen_by_any_model(self) -> set[str]:
        return {uid for model in self.models for uid in self.seen_in_training.get(model.uid, ())}

    @property
    def counted_judgments(self) -> list[Judgment]:
        return [judgment for given in self.judgments.values() for judgment in given]

    @property
    def fully_predicted(self) -> bool:
        """Whether every model has predicted every item, which a merge of copies with other models can undo."""
        return len(self.predictions) == len(self.items) * len(self.models)

    def only(self, *sources: Source) -> "Snapshot":
        """A snapshot with the items and judgments of some sources. An item never waits for a crowd."""
        key = frozenset(sources)
        if key not in self._parts:
            self._parts[key] = self._part(key)
        return self._parts[key]

    def _part(self, sources: frozenset[Source]) -> "Snapshot":
        texts = {item.uid: item.source for item in self.items}

        def wanted(item: str, crowd: bool) -> bool:
            return Source(texts[item], crowd) in sources

        history = [given for given in self.history if wanted(given.item, given.annotator == CROWD)]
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
