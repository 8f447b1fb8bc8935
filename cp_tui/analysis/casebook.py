"""A study's items, judgments and predictions, joined for calibration and testing."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cp_tui.analysis import lineup, preparing
from cp_tui.analysis.predicting import add_exact_figures
from cp_tui.analysis.targets import demands
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.criteria import Outcomes, Sets
from cp_tui.errors import CpTuiError
from cp_tui.predictors.inference import distributions
from cp_tui.progress import say
from cp_tui.study import items, judgments, predictions, queue
from cp_tui.study.file import Study
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.predictions import Prediction, StudyModel
from cp_tui.tasks import Task


@dataclass
class Case:
    """One item, as one model sees it under one target."""

    item: Item
    verdicts: list[tuple[float, bool]]  # each judged row's score, and whether it was accepted
    prediction: Prediction
    scores: np.ndarray
    weights: np.ndarray  # they sum to one
    correct: float


def calibrate(cases: Iterable[Case]) -> Calibration:
    """Only calibration items count, whatever is passed."""
    chosen = [case for case in cases if case.item.role == "calibration"]
    return Calibration(
        np.concatenate([[], *(c.scores for c in chosen)]), np.concatenate([[], *(c.weights for c in chosen)])
    )


def held_out(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if case.item.role == "test"]


def outcomes(cases: Sequence[Case], calibration: Calibration, target: str) -> Outcomes:
    def each(measure: Callable[[Case], float]) -> np.ndarray:
        return np.array([measure(case) for case in cases], dtype=float)

    def false_p(case: Case) -> float:
        """Defined only where there is one true label and the study holds every score."""
        if target != "original" or not case.prediction.complete:
            return math.nan
        true = case.scores[np.isfinite(case.scores)]
        return calibration.p_values(case.prediction.scores).sum() - calibration.p_values(true).sum()

    return Outcomes(
        sentences=np.arange(len(cases)),
        correct=each(lambda case: case.correct),
        reachable=each(lambda case: _share(case, np.isfinite(case.scores))),
        best_p=calibration.p_values(each(lambda case: case.prediction.scores[0])),
        true_p=each(lambda case: case.weights @ calibration.p_values(case.scores)),
        false_p=each(false_p),
    )


def _share(case: Case, met: np.ndarray) -> float:
    return min(1.0, round(float(case.weights @ met), 12))


def sets(cases: Sequence[Case], threshold: float) -> Sets:
    covered = np.array([_share(case, case.scores <= threshold) for case in cases], dtype=float)
    return Sets(covered, np.array([case.prediction.size(threshold) for case in cases], dtype=float))


def accepted_share(cases: Sequence[Case], threshold: float) -> float | None:
    """Of the rows that people judged and that are in the set, the share that they accepted."""
    verdicts = [accepted for case in cases for score, accepted in case.verdicts if score <= threshold]
    return sum(verdicts) / len(verdicts) if verdicts else None


def _verdicts(given: Iterable[Judgment], scores: dict[str, float]) -> list[tuple[float, bool]]:
    return [
        (scores.get(row, math.inf), row not in judgment.rejected)
        for judgment in given
        for row in {*judgment.accepted, *judgment.rejected}.intersection(judgment.shown.get("rows", ()))
    ]


class Casebook:
    def __init__(self, study: Study, task: Task, names: Sequence[str] | None = None) -> None:
        """Read a consistent view. Named models that the study lacks are added to it first, off screen."""
        self.study, self.task = study, task
        if task not in items.tasks(study):
            raise CpTuiError(f"The study has no {task.name} items. Add some with `cp-tui prepare --task {task.name}`.")
        current = {model.name: model for model in predictions.current_models(study, task)}
        self.models = [current.get(name) or self._add(name) for name in names or current]
        if not self._read():
            preparing.extend(study, task, [lineup.existing(model) for model in self.models])
            self._read()
        self._score_answers()

    def _add(self, name: str) -> StudyModel:
        member = lineup.newcomer(lineup.obtain(name), self.task, on_screen=False)
        if known := predictions.models(self.study, self.task).get(member.stored.uid):
            return known
        preparing.extend(self.study, self.task, [member])
        return member.stored

    def _read(self) -> bool:
        """False if a prediction is missing, as after merging copies that had different models."""
        study = self.study
        with study.reading():
            self.items = items.of_task(study, self.task)
            counted = {item.uid for item in self.items if item.role != "practice"}
            self.revisions = [judgment for judgment in judgments.history(study, self.task) if judgment.item in counted]
            self.unfinished = queue.unfinished(study, self.task)
            self._predictions = {}
            for model in self.models:
                self._predictions.update(predictions.load(study, "model", model.uid))
        self.judgments = judgments.counting(self.revisions)
        return len(self._predictions) == len(self.items) * len(self.models)

    def _answers(self, item: Item) -> set[str]:
        return {label for judgment in self.judgments.get(item.uid, ()) for label in judgment.accepted}

    def _score_answers(self) -> None:
        judged = [(item, self._answers(item)) for item in self.items if item.uid in self.judgments]
        for model in self.models:
            lacking = []
            for item, answers in judged:
                prediction = self._predictions[item.uid, model.uid]
                if not prediction.complete and answers.difference(prediction.tail_scores, prediction.labels):
                    lacking.append(item)
            self._run(model, lacking, (), "Scoring typed answers")

    def measure(self, model: StudyModel, wanted: Iterable[tuple[Iterable[Item], Collection[float]]]) -> None:
        """Make the sizes of some items' sets exact at some thresholds, running the model only where it must."""
        lacking: dict[str, Item] = {}
        every_threshold: set[float] = set()
        for chosen, thresholds in wanted:
            every_threshold.update(thresholds)
            for item in chosen:
                if any(math.isnan(self._predictions[item.uid, model.uid].size(q)) for q in thresholds):
                    lacking[item.uid] = item
        self._run(model, list(lacking.values()), every_threshold, "Measuring large sets")

    def _run(self, stored: StudyModel, chosen: Sequence[Item], thresholds: Collection[float], doing: str) -> None:
        if not chosen:
            return
        if not (model := lineup.weights_of(stored)):
            say(f"{lineup.missing_weights(stored)}\nTill then large sets have no size, and rare answers are misses.")
            return
        changed = [self._predictions[item.uid, stored.uid] for item in chosen]
        found = distributions(model, self.task, [item.query for item in chosen], doing)
        for item, prediction, (distribution,) in zip(chosen, changed, found, strict=True):
            add_exact_figures(prediction, distribution, self._answers(item), thresholds)
        predictions.store(self.study, changed)

    def cases(self, model: StudyModel, target: str) -> list[Case]:
        """The items that say something about a target, in queue order. Practice items never do."""
        found = []
        for item in self.items:
            given = self.judgments.get(item.uid, [])
            if item.role != "practice" and (wanted := demands(item, given, target)):
                prediction = self._predictions[item.uid, model.uid]
                known = prediction.known_scores()
                best = next(iter(known))
                scores = [
                    min((known.get(label, math.inf) for label in labels), default=math.inf) for labels, _ in wanted
                ]
                weights = np.array([weight for _, weight in wanted])
                verdicts = _verdicts(given, known) if target == "acceptable" else []
                case = Case(item, verdicts, prediction, np.array(scores), weights / weights.sum(), 0.0)
                case.correct = _share(case, np.array([best in labels for labels, _ in wanted]))
                found.append(case)
        return found

    def count(self, target: str, role: str) -> int:
        chosen = (item for item in self.items if item.role == role)
        return sum(bool(demands(item, self.judgments.get(item.uid, []), target)) for item in chosen)

    def provisional(self, target: str) -> bool:
        return target != "original" and bool(self.unfinished)

    @property
    def crowd(self) -> bool:
        return any(j.annotator == judgments.CROWD for given in self.judgments.values() for j in given)
