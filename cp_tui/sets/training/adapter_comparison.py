"""Whether an adapter helped: its sets beside its parents', on the items that it did not learn from."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import percentiles
from cp_tui.figures import FEWEST_TO_READ, Interval
from cp_tui.guarantees import ACCEPTABLE, ANNOTATOR
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.sets import scoring
from cp_tui.sets.evaluation import sources, study_cases
from cp_tui.sets.evaluation.caveats import about_documents
from cp_tui.sets.evaluation.criteria import set_figures, size_difference
from cp_tui.sets.evaluation.evaluator import Evaluation, evaluate
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.training.adapter_results import BesideParents, Outcome, Parent
from cp_tui.study.rounds import training_items
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_LOWER_LEVELS = [Fraction(percent, 100) for percent in (95, 90, 80, 70, 50)]
_BIAS = (
    "People judged only the candidates that the earlier models supplied, and any other answer counts as not accepted. "
    "That works against the adapter. Answers from `--mode blind` would measure it fairly."
)


def beside_parents(study: Study, catalog: Catalog, task: Task, parents: Sequence[str], share: float) -> BesideParents:
    """`share` is that of the judged items which go to training."""
    snapshot = scoring.scored_snapshot(study, catalog, task, [*parents, ADAPTER])
    evidence = _fairest_evidence(snapshot)
    cases = {model.name: study_cases.cases(evidence, model) for model in snapshot.models}
    fitted = {name: study_cases.calibrate(own, excluding=False) for name, own in cases.items()}
    level = _level(task, fitted.values())
    found = {}
    for model in snapshot.models:
        tested, calibration = study_cases.held_out(cases[model.name]), fitted[model.name]
        wanted = [case.item for case in tested], [calibration.threshold(level)]
        scoring.measure_sizes(study, catalog, snapshot, model, wanted)
        found[model.name] = evaluate(tested, calibration, [level])
    lacking = max(0, FEWEST_TO_READ - min(evidence.answered("calibration"), evidence.answered("test")))
    compared = [_beside(name, found[name], found[ADAPTER], level, too_few=lacking > 0) for name in parents]
    notes = about_documents(task) + ([evidence.note] if evidence.note else [])
    if evidence.guarantee.from_ticks and _leaves_labels_unjudged(evidence):
        notes.append(_BIAS)
    return BesideParents(
        target=evidence.guarantee.name,
        promise=f"{evidence.guarantee.promise(level, evidence.basis)}.",
        confidence=float(level),
        provisional=evidence.provisional,
        calibration_items=evidence.count("calibration"),
        test_items=evidence.count("test"),
        adapter=set_figures(found[ADAPTER], level),
        parents=compared,
        helped=all(parent.outcome == "smaller" for parent in compared),
        more_items_for_a_verdict=training_items.enough_for(lacking, (1 - share) / 2),
        notes=notes,
    )


def _fairest_evidence(snapshot: Snapshot) -> Evidence:
    """Unaided answers favour no model, so they decide wherever most items have one."""
    unaided, accepted = sources.choose(snapshot, ANNOTATOR), sources.choose(snapshot, ACCEPTABLE)
    return unaided if 2 * unaided.answered_in_all > accepted.answered_in_all else accepted


def _leaves_labels_unjudged(evidence: Evidence) -> bool:
    most_labels = max(each.label_count for each in evidence.snapshot.predictions.values())
    return any(0 < len(each.rows) < most_labels for _, given in evidence.used for each in given)


def _level(task: Task, fitted: Iterable[Calibration]) -> Fraction:
    """The task's own level, or else the highest at which some model has finite sets. No test item has a say."""
    calibrations = list(fitted)
    wanted = [task.confidence, *(level for level in _LOWER_LEVELS if level < task.confidence)]
    within_reach = (level for level in wanted if any(each.threshold(level) < math.inf for each in calibrations))
    return next(within_reach, task.confidence)


def _beside(name: str, parent: Evaluation, adapter: Evaluation, level: Fraction, too_few: bool) -> Parent:
    theirs, own = parent.levels[level], adapter.levels[level]
    gap = size_difference(own, theirs)
    # In a resample "everything" has the size of the vocabulary, so it can be told from a finite set too.
    interval = None if too_few else percentiles(own.resampled_sizes - theirs.resampled_sizes)
    outcome = "too few" if too_few else _outcome(interval, own.threshold, theirs.threshold)
    return Parent(name, set_figures(parent, level), gap.difference if gap else None, interval if gap else None, outcome)


def _outcome(interval: Interval | None, own_threshold: float, their_threshold: float) -> Outcome:
    if interval and interval[1] < 0 and own_threshold < math.inf:
        return "smaller"
    if interval and interval[0] > 0 and their_threshold < math.inf:
        return "larger"
    return "unclear"
