"""Comparing models on a study's own test items."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from msgspec import UNSET
from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.evaluation import comparison, study_cases
from cp_tui.evaluation.agreement import agreement
from cp_tui.evaluation.caveats import caveats, conditions
from cp_tui.evaluation.comparison import Entry
from cp_tui.evaluation.criteria import mean
from cp_tui.evaluation.evaluator import evaluate
from cp_tui.evaluation.results.comparison import Comparison, Growth, GrowthPoint, StudyComparison
from cp_tui.evaluation.study_cases import StudyCase
from cp_tui.guarantees import GUARANTEES, Guarantee
from cp_tui.predictors import corpus_scores
from cp_tui.predictors.catalog import Catalog
from cp_tui.study import calibrations
from cp_tui.study.calibrations import FROM_STUDY
from cp_tui.study.file import Study
from cp_tui.study.models import StudyModel
from cp_tui.study.snapshot import Snapshot
from cp_tui.training.recipes import ADAPTER
from cp_tui.workflows import scoring, study_models

_GROWTH_POINTS = 10


def compare(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    only: Guarantee | None = None,
    wanted: Sequence[Fraction] = (),
    with_growth: bool = False,
) -> StudyComparison:
    """Guarantees about people are calibrated afresh on the judgments so far. Nothing here changes the screen."""
    task = snapshot.task
    guarantees = [
        each for each in ([only] if only else GUARANTEES.values()) if study_cases.count(snapshot, each, "test")
    ]
    if not guarantees:
        about = f"the target {only.name}" if only else "any target"
        raise CpTuiError(f"No test item has an answer for {about} yet.", "Collect some with annotate or import.")
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    curve, main = comparison.curve_levels(shown), comparison.main_level(task, shown)
    entries, growth = [], []
    for guarantee in guarantees:
        for model in snapshot.models:
            cases = study_cases.cases(snapshot, model, guarantee)
            tested = study_cases.held_out(cases)
            source, calibration = _calibration(study, catalog, snapshot, model, guarantee, cases)
            growing = _early_calibrations(cases, main) if with_growth and guarantee.from_judgments else None
            thresholds = [*map(calibration.threshold, curve), *(early.threshold(main) for early in growing or ())]
            scoring.measure_sizes(study, catalog, snapshot, model, ([case.item for case in tested], thresholds))
            evaluation = evaluate(tested, calibration, curve)
            entries.append(Entry(model.name, model.fingerprint, guarantee, source, calibration, evaluation))
            if growing is not None:
                growth.append(Growth(model.name, guarantee.name, [_point(tested, early, main) for early in growing]))
    claims = {guarantee.name: guarantee.claim(snapshot.has_crowd) for guarantee in guarantees}
    result = comparison.compare(task, entries, shown, FROM_STUDY, claims)
    result.notes += _adapter_verdicts(result) + caveats(snapshot, guarantees)
    return StudyComparison(
        **asdict(result),
        seed=study.settings.seed,
        provisional=any(guarantee.is_provisional(snapshot) for guarantee in guarantees),
        conditions=conditions(snapshot),
        agreement=agreement(snapshot.judgments),
        growth=growth if with_growth else UNSET,
    )


def _calibration(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    model: StudyModel,
    guarantee: Guarantee,
    cases: Sequence[StudyCase],
) -> tuple[str, Calibration]:
    """A corpus's thousands of scores serve for its own answers. Any other text needs the study's items."""
    corpus = corpus_for(snapshot.task)
    all_from_the_corpus = all(case.item.source == corpus.title for case in cases)
    if all_from_the_corpus and not guarantee.from_judgments and model.name != ADAPTER:
        for version in calibrations.versions(study):
            if version.source == corpus.name and model.uid in version.models:
                return corpus.name, Calibration(*calibrations.weighted_scores(study, version, model.uid))
        if weights := study_models.weights_of(catalog, model):
            return corpus.name, corpus_scores.obtain(weights, snapshot.task).each_blank()
    return FROM_STUDY, study_cases.calibrate(cases)


def _early_calibrations(cases: Sequence[StudyCase], level: Fraction) -> list[Calibration]:
    """On ever more of the calibration items, from the fewest that give a finite set."""
    used, fewest = study_cases.for_calibration(cases), levels.items_needed(level)
    if len(used) < fewest:
        return []
    counts = np.geomspace(fewest, len(used), _GROWTH_POINTS).round().astype(int)
    return [study_cases.calibrate(used[:count]) for count in np.unique(counts)]


def _point(tested: Sequence[StudyCase], calibration: Calibration, level: Fraction) -> GrowthPoint:
    return GrowthPoint(calibration.items, mean(evaluate(tested, calibration, [level]).sets[level].sizes))


def _adapter_verdicts(result: Comparison) -> list[str]:
    notes = []
    for row in result.differences:
        size = row.mean_size
        judged = GUARANTEES[row.target].from_judgments and row.confidence == result.main_confidence
        if not (judged and ADAPTER in row.models and size and size.interval):
            continue
        sign = 1 if row.models[0] == ADAPTER else -1
        low, high = sorted(sign * end for end in size.interval)
        if high < 0:
            verdict = "helped"
        elif low > 0:
            verdict = "did harm"
        else:
            verdict = "made no clear difference"
        other = next(name for name in row.models if name != ADAPTER)
        notes.append(
            f"Beside {other}, the adapter {verdict} for {row.target}: "
            f"mean set size {sign * size.difference:+.1f} ({low:+.1f} to {high:+.1f})."
        )
    return notes
