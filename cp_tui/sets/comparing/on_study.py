"""Comparing models on a study's own test items."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.groups import Grouping
from cp_tui.conformal.intervals import percentiles
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ANNOTATOR, GUARANTEES, Guarantee
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.sets import scoring
from cp_tui.sets.comparing import cautions, comparison, item_results
from cp_tui.sets.comparing.comparison import ComparedModel
from cp_tui.sets.comparing.ranking import Ranks
from cp_tui.sets.comparing.results import Comparison, Growth, GrowthPoint, StudyComparison
from cp_tui.sets.evaluation import grouping, sources, stored_calibrations, study_cases
from cp_tui.sets.evaluation.agreement import agreement
from cp_tui.sets.evaluation.cases import POOLED
from cp_tui.sets.evaluation.caveats import caveats, conditions
from cp_tui.sets.evaluation.criteria import mean
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.sets.evaluation.resampled_sizes import ResampledSizes
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.evaluation.study_cases import StudyCase
from cp_tui.sets.models import study_models
from cp_tui.sets.trial import analysis
from cp_tui.study.rounds import calibrations, models, rounds
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study

_GROWTH_POINTS = 10


class Extras(NamedTuple):
    """The parts of a comparison that are made only on request."""

    growth: bool = False
    items: bool = False
    whole_grid: bool = False


def compare(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    chosen: Sequence[Evidence],
    wanted: Sequence[Fraction],
    extras: Extras,
    by: str = "",
) -> StudyComparison:
    """Guarantees about people are calibrated afresh on the judgments so far. Nothing here changes the screen.

    Without `by`, each target is grouped as the study last calibrated it.
    """
    task, with_growth = snapshot.task, extras.growth and not by
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    curve, main = comparison.curve_levels(shown), comparison.main_level(task, shown)
    if extras.whole_grid:
        curve = sorted({*curve, *levels.GRID})
    entries, growth = [], []
    by_target: dict[str, list[tuple[ComparedModel, Sequence[StudyCase]]]] = {each.guarantee.name: [] for each in chosen}
    every_case = study_cases.by_target_and_model(chosen, snapshot.models)
    for evidence, model in product(chosen, snapshot.models):
        guarantee = evidence.guarantee
        cases = every_case[guarantee.name, model.uid]
        divided = grouping.for_a_study(study, catalog, evidence, model, by or grouping.in_use(study, evidence))
        tested = study_cases.in_groups(study_cases.held_out(cases), divided)
        calibrated_on, calibration, on_ranks = _calibration(study, catalog, evidence, model, cases, divided)
        grows = with_growth and guarantee.from_judgments and not divided.by
        growing = _early_calibrations(cases, guarantee, main) if grows else None
        thresholds = [*calibration.every_threshold(curve), *(early.threshold(main) for early in growing or ())]
        scoring.measure_sizes(study, catalog, snapshot, model, ([case.item for case in tested], thresholds))
        entry = ComparedModel(
            model=model.name,
            fingerprint=model.fingerprint,
            guarantee=guarantee,
            basis=evidence.basis,
            calibrated_on=calibrated_on,
            calibration=calibration,
            evaluation=evaluate(tested, calibration, curve, on_ranks),
            ranks=Ranks.of(cases),
            provisional=evidence.provisional,
            judged=tested,
        )
        entries.append(entry)
        by_target[guarantee.name].append((entry, cases))
        if growing is not None:
            growth.append(Growth(model.name, guarantee.name, _points(tested, growing, main)))
    used = snapshot.only(*(evidence.source for evidence in chosen))
    result = comparison.compare(task, entries, shown, FROM_STUDY)
    about_the_adapter = _adapter_verdicts(result)
    result.notes += about_the_adapter + caveats(chosen, used)
    result.cautions = {each.guarantee.name: cautions.about(study, each) + about_the_adapter for each in chosen}
    items = []
    for evidence in chosen if extras.items else ():
        items += item_results.of_a_target(evidence, by_target[evidence.guarantee.name], curve)
    return StudyComparison(
        **asdict(result),
        drawing=study_models.drawing_of(task, study.settings).description,
        seed=study.settings.seed,
        provisional=any(evidence.provisional for evidence in chosen),
        conditions=conditions(used),
        agreement=agreement(used.judgments),
        trials=[
            analysis.evaluate(snapshot, each, models.every(study, task)[each.trial.model].name)
            for each in rounds.of_task(study, task)
            if each.trial
        ],
        growth=growth if with_growth else UNSET,
        items=items if extras.items else UNSET,
        item_levels=[float(level) for level in curve] if extras.items else UNSET,
    )


def answered_evidence(snapshot: Snapshot, only: Guarantee | None, source: str | None) -> list[Evidence]:
    wanted = sources.source_named(snapshot, source) if source else None
    found = (sources.choose(snapshot, guarantee, wanted) for guarantee in ([only] if only else GUARANTEES.values()))
    chosen = [evidence for evidence in found if evidence.answered("test")]
    if not chosen:
        about = f"the target {only.name}" if only else "any target"
        which = f"No test item of {wanted.name}" if wanted else "No test item"
        how = only.how_to_get_more if only else ""
        raise CpTuiError(
            f"{which} has an answer for {about} yet.", f"Collect some with annotate or import. {how}".strip()
        )
    return chosen


def _calibration(
    study: Study, catalog: Catalog, evidence: Evidence, model: StudyModel, cases: Sequence[StudyCase], divided: Grouping
) -> tuple[str, Calibration, Calibration | None]:
    """Returns a calibration's origin and its forms on scores and ranks. A corpus calibrates its own answers."""
    task, guarantee = evidence.snapshot.task, evidence.guarantee
    corpus = corpus_for(task)
    if evidence.source.text == corpus.title and not guarantee.from_judgments and model.name != ADAPTER:
        weights = study_models.weights_of(catalog, model)
        if weights:
            drawing = study_models.drawing_of(task, study.settings)
            scores = corpus_scores.obtain(weights, task, ranked=True, drawing=drawing, by=divided.by)
            return corpus.name, scores.pooled(divided), scores.on_ranks()
        for version in calibrations.versions(study):
            if version.source == corpus.name and model.uid in version.models and not (divided.by or version.grouped_by):
                return corpus.name, stored_calibrations.load(study, version, model.uid).calibration, None
    calibration = study_cases.calibrate(cases, guarantee.excluding, grouping=divided)
    return FROM_STUDY, calibration, study_cases.calibrate_lists(cases, guarantee.excluding)


def _early_calibrations(cases: Sequence[StudyCase], guarantee: Guarantee, level: Fraction) -> list[Calibration]:
    """Returns calibrations on growing numbers of items, starting with the fewest that give a finite set."""
    used, fewest = study_cases.for_calibration(cases), levels.items_needed(level)
    if len(used) < fewest:
        return []
    counts = np.geomspace(fewest, len(used), _GROWTH_POINTS).round().astype(int)
    return [study_cases.calibrate(used[:count], guarantee.excluding) for count in np.unique(counts)]


def _points(tested: Sequence[StudyCase], early: Sequence[Calibration], level: Fraction) -> list[GrowthPoint]:
    """The mean set size under each calibration, none of which is grouped."""
    if not early:
        return []
    thresholds = np.array([each.threshold(level) for each in early])
    sizes = np.array([case.rankings[POOLED].sizes(thresholds) for case in tested])
    resampled = ResampledSizes(lambda _: [each.resampled_thresholds([level]) for each in early], len(early))
    for case in tested:
        resampled.add(case)
    points = []
    for calibration, size, means in zip(early, map(mean, sizes.T), resampled.means(), strict=True):
        points.append(GrowthPoint(calibration.items, size, None if size is None else percentiles(means)))
    return points


def _adapter_verdicts(result: Comparison) -> list[str]:
    """Says whether the adapter helped, for one target only, since each verdict adds a chance of being wrong."""
    judged = [name for name in (ANNOTATOR.name, *result.claims) if name in result.claims]
    target = next((name for name in judged if GUARANTEES[name].from_judgments), None)
    notes = []
    for row in result.differences:
        size = row.mean_size
        if (row.target, row.confidence) != (target, result.main_confidence) or ADAPTER not in row.models or not size:
            continue
        sign = 1 if row.models[0] == ADAPTER else -1
        other = next(name for name in row.models if name != ADAPTER)
        change = f"mean set size {sign * size.difference:+,.1f}"
        verdict = "made no clear difference"
        if size.interval:
            low, high = sorted(sign * end for end in size.interval)
            change += f" ({low:+,.1f} to {high:+,.1f})"
            if not low <= 0 <= high:
                verdict = "helped" if (high < 0) != GUARANTEES[row.target].excluding else "did harm"
        notes.append(f"Beside {other}, the adapter {verdict} for {row.target}: {change}.")
    return notes
