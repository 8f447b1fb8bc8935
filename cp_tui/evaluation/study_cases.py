"""A study's items as cases."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.evaluation.evaluator import POOLED, Case, share
from cp_tui.guarantees import Guarantee
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.models import StudyModel
from cp_tui.study.predictions import Prediction
from cp_tui.study.snapshot import Snapshot
from cp_tui.tasks import Task


@dataclass(kw_only=True)
class StudyCase(Case):
    item: Item


@dataclass(frozen=True)
class _StoredRanking:
    prediction: Prediction

    @property
    def scores(self) -> np.ndarray:
        return np.asarray(self.prediction.scores)

    @property
    def complete(self) -> bool:
        return self.prediction.complete

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        return np.array([self.prediction.size(threshold) for threshold in thresholds.tolist()], dtype=float)


def cases(snapshot: Snapshot, model: StudyModel, guarantee: Guarantee) -> list[StudyCase]:
    """The items that say something about a guarantee, in queue order."""
    found = []
    for number, item in enumerate(snapshot.counted_items):
        given = snapshot.judgments.get(item.uid, [])
        if not (demands := guarantee.weighted_demands(item, given)):
            continue
        prediction = snapshot.predictions[item.uid, model.uid]
        known = prediction.known_scores()
        best = next(iter(known))
        weights = np.array([demand.weight for demand in demands])
        case = StudyCase(
            item=item,
            sentence=number,
            scores=np.array([demand.score(known) for demand in demands]),
            weights=weights,
            correct=float(share(weights, np.array([best in demand.labels for demand in demands]))),
            rankings={POOLED: _StoredRanking(prediction)},
            one_true_label=not guarantee.from_judgments,
            verdicts=_verdicts(given, known) if guarantee.from_ticks else (),
            traits=_traits(snapshot.task, item),
        )
        found.append(case)
    return found


def _verdicts(given: Iterable[Judgment], scores: Mapping[str, float]) -> list[tuple[float, bool]]:
    return [
        (scores.get(row, math.inf), row not in judgment.rejected)
        for judgment in given
        for row in {*judgment.accepted, *judgment.rejected}.intersection(judgment.rows)
    ]


def _traits(task: Task, item: Item) -> dict[str, str]:
    traits = {"genre": item.genre or item.source}
    if item.original and (word_class := task.labels.word_class(item.original)):
        traits["word class"] = word_class
    return traits


def count(snapshot: Snapshot, guarantee: Guarantee, role: str) -> int:
    chosen = (item for item in snapshot.items if item.role == role)
    return sum(bool(guarantee.demands(item, snapshot.judgments.get(item.uid, []))) for item in chosen)


def for_calibration(found: Iterable[StudyCase]) -> list[StudyCase]:
    return [case for case in found if case.item.role == "calibration"]


def held_out(found: Iterable[StudyCase]) -> list[StudyCase]:
    return [case for case in found if case.item.role == "test"]


def calibrate(found: Iterable[StudyCase]) -> Calibration:
    """Only calibration items count, whatever is passed."""
    chosen = for_calibration(found)
    scores = [score for case in chosen for score in case.scores.tolist()]
    weights = [weight for case in chosen for weight in case.weights.tolist()]
    return Calibration(scores, weights)
