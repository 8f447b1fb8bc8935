"""A corpus's examples as cases, made one at a time from a model's whole distributions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cp_tui.conformal.calibration import GroupCalibration
from cp_tui.corpora.examples import Example
from cp_tui.evaluation import word_classes
from cp_tui.evaluation.evaluator import POOLED, Case
from cp_tui.predictors.corpus_scores import CorpusScores, calibration_examples, with_adaptive_scores
from cp_tui.predictors.inference import distributions
from cp_tui.predictors.model import Model
from cp_tui.tasks import Task

_GROUPING_TRAITS = {"genre": "genre", "class": "word class"}
_WHOLE_WEIGHT = np.ones(1)


@dataclass(frozen=True)
class Method:
    score: str = "log"  # or "aps"
    grouping: str | None = None  # "genre" or "class", to calibrate each apart

    def scores(self, stored: CorpusScores) -> np.ndarray:
        return stored.aps if self.score == "aps" else stored.scores

    def group(self, traits: dict[str, str]) -> str:
        return traits[_GROUPING_TRAITS[self.grouping]] if self.grouping else POOLED


class _FullRanking:
    complete = True

    def __init__(self, scores: np.ndarray) -> None:
        self.scores = np.sort(scores)

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        return np.where(np.isinf(thresholds), np.inf, np.searchsorted(self.scores, thresholds, side="right"))


def _traits(task: Task, split: str, chosen: Sequence[Example]) -> Iterator[dict[str, str]]:
    """For each answer in turn."""
    genres = (example.sentence.genre for example in chosen for _ in example.answers)
    if not word_classes.has_classes(task):
        return ({"genre": genre} for genre in genres)
    classes = word_classes.classes_of(task, split, [answer for example in chosen for answer in example.answers])
    return ({"genre": genre, "word class": name} for genre, name in zip(genres, classes, strict=True))


def calibrations(model: Model, task: Task, stored: CorpusScores, method: Method) -> GroupCalibration:
    scores = method.scores(stored)
    if not method.grouping:
        return GroupCalibration(scores, [POOLED] * len(scores))
    scored = list(islice(calibration_examples(model, task, task.unit.scored_count), len(scores)))
    traits = islice(_traits(task, model.config.split, scored), len(scores))
    return GroupCalibration(scores, [method.group(own) for own in traits])


def cases(model: Model, task: Task, chosen: Sequence[Example], method: Method) -> Iterator[Case]:
    remaining_traits = _traits(task, model.config.split, chosen)
    # By class, each candidate is tested against its own class. Otherwise the case's group serves for all.
    columns_by_class = {}
    if method.grouping == "class":
        classes = np.array(word_classes.classes_of(task, model.config.split, model.predictor.labels(task)))
        columns_by_class = {name: np.flatnonzero(classes == name) for name in np.unique(classes).tolist()}
    predicted = distributions(model, task, [example.query for example in chosen], "Testing")
    for example, found in zip(chosen, predicted, strict=True):
        for number, (distribution, answer) in enumerate(zip(found, example.answers, strict=True)):
            traits = next(remaining_traits)
            group = method.group(traits)
            scored = with_adaptive_scores(distribution, example, number) if method.score == "aps" else distribution
            parts = {name: scored.scores[columns] for name, columns in columns_by_class.items()}
            yield Case(
                sentence=example.sentence.number,
                scores=np.array([scored.score(answer)]),
                weights=_WHOLE_WEIGHT,
                correct=distribution.labels[int(distribution.scores.argmin())] == answer,
                rankings={name: _FullRanking(scores) for name, scores in (parts or {group: scored.scores}).items()},
                group=group,
                traits=traits,
            )
