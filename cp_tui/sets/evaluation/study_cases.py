"""A study's items as cases."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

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


@dataclass(kw_only=True, slots=True)
class StudyCase(Case):
    item: Item
    place: str
    shape: str
    best_label: str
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
        sizes = self.scores.searchsorted(thresholds, side="right").astype(float)
        if self.complete:
            return sizes
        beyond, prediction = sizes == len(self.scores), self.prediction
        if beyond.any():
            known = prediction.profile
            sizes[beyond] = np.interp(thresholds[beyond], known, prediction.profile_ranks) if known else np.nan
        return sizes


class _Predicted:
    """One model's prediction for one item, unpacked once for the cases of every target."""

    def __init__(self, prediction: Prediction, labels: set[str]) -> None:
        self.scores, self.ranks = prediction.scores_and_ranks(labels)
        self.best = next(iter(self.scores))
        self.rankings = {POOLED: _StoredRanking(prediction)}
        self._marks: dict[tuple[str, ...], Marks] = {}

    def marks(self, given: Sequence[Judgment]) -> Marks:
        key = tuple(judgment.uid for judgment in given)
        if key not in self._marks:
            self._marks[key] = _marks(given, self.scores)
        return self._marks[key]


class _Described:
    """What the cases of one item have in common, whatever the target and the model."""

    def __init__(self, task: Task, item: Item) -> None:
        self.item = item
        self.place = task.scope.places(item.query)[0]
        self.shape = task.scope.shape(item.query)
        self.text = item.query.marked_text
        self.traits = _traits(task, item, self.place, self.shape)


class _Wanted:
    """What one target demands of one item's set, whatever the model."""

    def __init__(self, evidence: Evidence, item: Item, given: Sequence[Judgment], sentence: int) -> None:
        self.evidence, self.given, self.sentence = evidence, given, sentence
        self.demands = evidence.guarantee.weighted_demands(item, given)
        self.weights = _weights(self.demands)
        self.by_annotator = {
            judgment.annotator: evidence.guarantee.weighted_demands(item, [judgment]) if given[1:] else self.demands
            for judgment in given
        }

    def labels(self) -> set[str]:
        """Every label whose score a case needs."""
        demanded = (demand.labels for own in (self.demands, *self.by_annotator.values()) for demand in own)
        return set().union(*demanded, *((*judgment.accepted, *judgment.rejected) for judgment in self.given))


def cases(evidence: Evidence, model: StudyModel) -> list[StudyCase]:
    """Return a case for each item that the evidence uses, in queue order."""
    return by_target_and_model([evidence], [model])[evidence.guarantee.name, model.uid]


def by_target_and_model(
    chosen: Sequence[Evidence], models: Sequence[StudyModel]
) -> dict[tuple[str, str], list[StudyCase]]:
    """Return the `cases` of several targets of one snapshot, keyed by the target's name and the model's uid."""
    task, predictions = chosen[0].snapshot.task, chosen[0].snapshot.predictions
    uses = defaultdict(list)
    for evidence in chosen:
        sentences = sentence_numbers(task, [item for item, _ in evidence.used]) if evidence.used else {}
        for item, given in evidence.used:
            uses[item.uid].append((evidence, item, given, sentences[item.uid]))
    found: dict[tuple[str, str], dict[str, StudyCase]] = defaultdict(dict)
    for uid, own in uses.items():
        described, targets = _Described(task, own[0][1]), [_Wanted(*use) for use in own]
        labels = set().union(*(wanted.labels() for wanted in targets))
        for model in models:
            predicted = _Predicted(predictions[uid, model.uid], labels)
            for wanted in targets:
                found[wanted.evidence.guarantee.name, model.uid][uid] = _case(described, wanted, predicted)
    return {
        (each.guarantee.name, model.uid): [found[each.guarantee.name, model.uid][item.uid] for item, _ in each.used]
        for each, model in product(chosen, models)
    }


def _scores(demands: Sequence[Demand], scores: Mapping[str, float]) -> np.ndarray:
    return np.array([demand.score(scores) for demand in demands])


def _weights(demands: Sequence[Demand]) -> np.ndarray:
    return np.array([demand.weight for demand in demands])


def _case(described: _Described, wanted: _Wanted, predicted: _Predicted) -> StudyCase:
    evidence, demands, known = wanted.evidence, wanted.demands, predicted.scores
    guarantee, scores = evidence.guarantee, _scores(demands, known)
    marks = predicted.marks(wanted.given) if guarantee.from_ticks and not evidence.source.crowd else None
    # Where several labels are demanded, the best label meets only a part, but it counts as right if it was accepted.
    meets = share(wanted.weights.tolist(), [predicted.best in demand.labels for demand in demands])
    unassumed_scores = None
    if guarantee.assumes_originals and evidence.basis.originals:
        unassumed_scores = _scores([demand.unassumed for demand in demands], known)
    by_annotator = {
        name: (scores, wanted.weights) if own is demands else (_scores(own, known), _weights(own))
        for name, own in wanted.by_annotator.items()
        if own
    }
    return StudyCase(
        item=described.item,
        place=described.place,
        shape=described.shape,
        sentence=wanted.sentence,
        scores=scores,
        ranks=_scores(demands, predicted.ranks),
        weights=wanted.weights,
        correct=max(meets, marks.best_accepted) if marks else meets,
        best_label=predicted.best,
        best_score=known[predicted.best],
        rankings=predicted.rankings,
        one_true_label=not guarantee.from_judgments,
        excluding=guarantee.excluding,
        unassumed_scores=unassumed_scores,
        marks=marks,
        traits=described.traits,
        text=described.text,
        answers=_most_wanted(demands, known),
        by_annotator=by_annotator,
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


def _traits(task: Task, item: Item, place: str, shape: str) -> dict[str, str]:
    traits = {"genre": (item.original if task.asks_for_the_genre else item.genre) or item.source}
    if item.original and (word_class := task.labels.word_class(item.original)):
        traits["word class"] = word_class
    if item.query.asked and shape:
        traits["length"] = shape
    if task.scope.hidden:
        traits["place"] = place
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
        return case if group == case.group else replace(case, group=group, rankings={group: ranking})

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
    known = not any(math.isnan(rank) for case in found for rank in case.ranks.tolist())
    return calibrate(found, excluding, on_ranks=True) if known else None
