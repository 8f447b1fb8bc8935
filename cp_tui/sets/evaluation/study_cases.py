"""A study's items as cases."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cp_tui.conformal.calibration import BEST, GROUP, PLACE_OF, Calibration, calibration_type
from cp_tui.conformal.groups import UNGROUPED, Grouping
from cp_tui.guarantees.demands import Demand
from cp_tui.sets.evaluation.cases import POOLED, Case, Marks, share
from cp_tui.sets.evaluation.sentences import sentence_numbers
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.evaluation.stored_calibrations import ITEM
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.tasks import Task


@dataclass(kw_only=True)
class StudyCase(Case):
    item: Item
    place: str
    shape: str
    by_annotator: dict[str, tuple[np.ndarray, np.ndarray]]  # Each annotator's demands have scores and weights.


@dataclass(frozen=True)
class _StoredRanking:
    prediction: Prediction

    @cached_property
    def scores(self) -> np.ndarray:
        return np.asarray(self.prediction.scores)

    @property
    def complete(self) -> bool:
        return self.prediction.complete

    def best(self, count: int) -> list[str]:
        return self.prediction.labels[:count]

    def sizes(self, thresholds: np.ndarray) -> np.ndarray:
        return np.array([self.prediction.size(threshold) for threshold in thresholds.tolist()], dtype=float)

    def estimated_sizes(self, thresholds: np.ndarray) -> np.ndarray:
        sizes = np.searchsorted(self.scores, thresholds, side="right").astype(float)
        beyond, prediction = sizes == len(self.scores), self.prediction
        if beyond.any() and not self.complete:
            known = prediction.profile
            sizes[beyond] = np.interp(thresholds[beyond], known, prediction.profile_ranks) if known else np.nan
        return sizes


def cases(evidence: Evidence, model: StudyModel) -> list[StudyCase]:
    """Return a case for each item that the evidence uses, in queue order."""
    snapshot = evidence.snapshot
    sentences = sentence_numbers(snapshot.task, [item for item, _ in evidence.used]) if evidence.used else {}
    return [
        _case(evidence, item, given, snapshot.predictions[item.uid, model.uid], sentences[item.uid])
        for item, given in evidence.used
    ]


def _scored(demands: Sequence[Demand], scores: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    return np.array([demand.score(scores) for demand in demands]), np.array([demand.weight for demand in demands])


def _case(
    evidence: Evidence, item: Item, given: Sequence[Judgment], prediction: Prediction, sentence: int
) -> StudyCase:
    guarantee, scope = evidence.guarantee, evidence.snapshot.task.scope
    demands = guarantee.weighted_demands(item, given)
    known = prediction.known_scores()
    best = next(iter(known))
    scores, weights = _scored(demands, known)
    marks = _marks(given, known) if guarantee.from_ticks and not evidence.source.crowd else None
    # Where several labels are demanded, the best label meets only a part, but it counts as right if it was accepted.
    meets = float(share(weights, np.array([best in demand.labels for demand in demands])))
    unassumed = [replace(demand, labels=demand.labels - {demand.assumed}) for demand in demands if demand.assumed]
    unassumed_scores = scores.copy()
    unassumed_scores[[bool(demand.assumed) for demand in demands]] = _scored(unassumed, known)[0]
    own = {judgment.annotator: guarantee.weighted_demands(item, [judgment]) for judgment in given}
    return StudyCase(
        item=item,
        place=scope.places(item.query)[0],
        shape=scope.shape(item.query),
        sentence=sentence,
        scores=scores,
        ranks=_scored(demands, prediction.known_ranks())[0],
        weights=weights,
        correct=max(meets, marks.best_accepted) if marks else meets,
        best_score=known[best],
        rankings={POOLED: _StoredRanking(prediction)},
        one_true_label=not guarantee.from_judgments,
        excluding=guarantee.excluding,
        unassumed_scores=unassumed_scores if guarantee.assumes_originals and evidence.basis.originals else None,
        marks=marks,
        traits=_traits(evidence.snapshot.task, item),
        text=item.query.marked_text,
        answers=_most_wanted(demands, known),
        by_annotator={name: _scored(wanted, known) for name, wanted in own.items() if wanted},
    )


def _most_wanted(demands: Iterable[Demand], scores: Mapping[str, float]) -> list[str]:
    weights: dict[str, float] = defaultdict(float)
    for demand in demands:
        for label in demand.labels:
            weights[label] += demand.weight
    return sorted(weights, key=lambda label: (-weights[label], scores.get(label, math.inf), label))


def _marks(given: Sequence[Judgment], scores: Mapping[str, float]) -> Marks:
    total = math.fsum(judgment.weight for judgment in given)
    verdicts: dict[str, list[float]] = defaultdict(lambda: [0.0] * 4)
    for judgment in given:
        for label in {*judgment.accepted, *judgment.rejected}:
            rejected, offered = label in judgment.rejected, label in judgment.rows
            verdicts[label][rejected] += judgment.weight / total
            verdicts[label][2] += offered and not rejected
            verdicts[label][3] += offered
    best_accepted, best_rejected, *_ = verdicts[next(iter(scores))]
    labels = sorted(verdicts)
    accepted, rejected_shares, offered_accepted, offered_judged = np.array([verdicts[label] for label in labels]).T
    label_scores = np.array([scores.get(label, math.inf) for label in labels])
    return Marks(
        label_scores,
        accepted,
        rejected_shares,
        offered_accepted,
        offered_judged,
        round(best_accepted, 12),
        best_rejected,
    )


def _traits(task: Task, item: Item) -> dict[str, str]:
    traits = {"genre": (item.original if task.asks_for_the_genre else item.genre) or item.source}
    if item.original and (word_class := task.labels.word_class(item.original)):
        traits["word class"] = word_class
    if item.query.asked and (shape := task.scope.shape(item.query)):
        traits["length"] = shape
    if task.scope.hidden:
        traits["place"] = task.scope.places(item.query)[0]
    return traits


def for_calibration(found: Iterable[StudyCase]) -> list[StudyCase]:
    return [case for case in found if case.item.role == "calibration"]


def held_out(found: Iterable[StudyCase]) -> list[StudyCase]:
    return [case for case in found if case.item.role == "test"]


def for_each_score(chosen: Sequence[StudyCase], values: Sequence[object]) -> np.ndarray:
    """Repeat each case's value once for each of its demands."""
    return np.repeat(np.array(values), [len(case.scores) for case in chosen]) if chosen else np.array([])


def in_groups(found: Iterable[StudyCase], grouping: Grouping) -> list[StudyCase]:
    def moved(case: StudyCase) -> StudyCase:
        group, (ranking,) = grouping.of(case.place, case.best_score), case.rankings.values()
        return replace(case, group=group, rankings={group: ranking})

    return list(map(moved, found))


def calibrate(
    found: Iterable[StudyCase], excluding: bool, on_ranks: bool = False, grouping: Grouping = UNGROUPED
) -> Calibration:
    """Calibrate on the cases of calibration items, and ignore any others that are passed."""
    return _calibration(for_calibration(found), excluding, on_ranks, grouping)


def calibrate_for_storing(
    chosen: Sequence[StudyCase], excluding: bool, grouping: Grouping, numbers: Mapping[str, int]
) -> Calibration:
    """Calibrate on all of these cases. Each score keeps its item's number, so that a part can be refitted later."""
    return _calibration(chosen, excluding, False, grouping, {ITEM: [numbers[case.item.uid] for case in chosen]})


def _calibration(
    chosen: Sequence[StudyCase],
    excluding: bool,
    on_ranks: bool,
    grouping: Grouping,
    other_facts: Mapping[str, Sequence[object]] | None = None,
) -> Calibration:
    scores = [score for case in chosen for score in (case.ranks if on_ranks else case.scores).tolist()]
    weights = [weight for case in chosen for weight in case.weights.tolist()]
    _, sentences = np.unique(for_each_score(chosen, [case.sentence for case in chosen]), return_inverse=True)
    facts: dict[str, Sequence[object]] = {BEST: [case.best_score for case in chosen], **(other_facts or {})}
    if grouping.by:
        facts[GROUP] = [grouping.of(case.place, case.best_score) for case in chosen]
    if any(case.place for case in chosen):
        facts[PLACE_OF] = [case.place for case in chosen]
    if any(case.shape for case in chosen):
        facts["shape"] = [case.shape for case in chosen]
    contexts = [case.item.query.context for case in chosen]
    if any(contexts):
        facts["extent"] = [case.item.query.extent for case in chosen]
        facts["passage_words"] = [context.passage_words if context else 0 for context in contexts]
    by_score = {name: for_each_score(chosen, values) for name, values in facts.items()}
    return calibration_type(excluding)(scores, weights, sentences, by_score, grouping)


def calibrate_lists(found: Sequence[StudyCase], excluding: bool) -> Calibration | None:
    """Calibrate top-k lists, or return None if a rank is unknown because the model's weights are missing."""
    known = not any(np.isnan(case.ranks).any() for case in found)
    return calibrate(found, excluding, on_ranks=True) if known else None
