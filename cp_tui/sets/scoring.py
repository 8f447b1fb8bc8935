"""Running a study's models for the figures that an evaluation needs and the study lacks, and storing those."""

import math
from collections.abc import Collection, Iterable, Sequence

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models import own_models
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.sets.models import study_models
from cp_tui.sets.models.cached_scores import cached_distributions, is_worth_caching
from cp_tui.sets.preparing import extending
from cp_tui.sets.preparing.predicting import add_exact_figures
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import items, models, predictions
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


def included_models(study: Study, catalog: Catalog, task: Task, names: Sequence[str] | None) -> list[StudyModel]:
    """Returns the named models, or else all of the study's. A model that the study lacks is added, off screen."""
    if not items.tasks(study) and corpus.find(study):
        raise CpTuiError(
            "The study has only a corpus, whose judgments enter no calibration, since doubt chose what was judged.",
            "`cp-tui status` shows its certificate, and `cp-tui prepare` adds items.",
        )
    if task not in items.tasks(study):
        raise CpTuiError(f"The study has no {task.name} items.", f"Add some with `cp-tui prepare --task {task.name}`.")
    current = models.current(study, task)
    return [current.get(name) or _add(study, catalog, task, name) for name in names or current]


def _add(study: Study, catalog: Catalog, task: Task, name: str) -> StudyModel:
    model = own_models.obtain(study, catalog, task, name)
    added = study_models.suited(model, study, task, False, study_models.drawing_of(task, study.settings))
    known = models.every(study, task).get(added.stored.uid)
    if known:
        return known
    extending.extend(study, task, [added])
    return added.stored


def _needs_weights(snapshot: Snapshot, model: StudyModel) -> bool:
    found = ((snapshot.predictions.get((item.uid, model.uid)), item) for item in snapshot.items)
    return any(not prediction or prediction.lacks_scores(snapshot.accepted(item)) for prediction, item in found)


def scored_snapshot(study: Study, catalog: Catalog, task: Task, names: Sequence[str] | None = None) -> Snapshot:
    """Returns a snapshot in which each model has predicted every item, and scored every answer that people gave."""
    chosen = included_models(study, catalog, task, names)
    snapshot = Snapshot.take(study, task, chosen)
    for model in [] if names else [model for model in chosen if not model.on_screen]:
        if _needs_weights(snapshot, model) and not study_models.weights_of(catalog, model):
            say(f"Leaving out {model.name}. {study_models.missing_weights(model).cause}")
            chosen.remove(model)
            snapshot = Snapshot.take(study, task, chosen)
    if not snapshot.fully_predicted:
        extending.extend(study, task, [study_models.existing(catalog, model) for model in chosen])
        snapshot = Snapshot.take(study, task, chosen)
    judged = [(item, snapshot.accepted(item)) for item in snapshot.counted_items]
    for model in chosen:
        lacking = [item for item, answers in judged if snapshot.predictions[item.uid, model.uid].lacks_any(answers)]
        # Without the weights a rare answer would count as a miss, and the calibration would be wrong.
        if lacking and _needs_weights(snapshot, model):
            study_models.existing(catalog, model)
        _run(study, catalog, snapshot, model, lacking, (), "Scoring rare answers")
    return snapshot


def measure_sizes(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    model: StudyModel,
    *wanted: tuple[Iterable[Item], Collection[float]],
) -> None:
    """Make the sizes of some items' sets exact at some thresholds, running the model only where it must."""
    lacking: dict[str, Item] = {}
    every_threshold: set[float] = set()
    for chosen, thresholds in wanted:
        every_threshold.update(thresholds)
        for item in chosen:
            prediction = snapshot.predictions[item.uid, model.uid]
            if not prediction.complete and any(math.isnan(prediction.size(threshold)) for threshold in thresholds):
                lacking[item.uid] = item
    _run(study, catalog, snapshot, model, list(lacking.values()), every_threshold, "Measuring large sets")


def _run(
    study: Study,
    catalog: Catalog,
    snapshot: Snapshot,
    stored: StudyModel,
    chosen: Sequence[Item],
    thresholds: Collection[float],
    doing: str,
) -> None:
    if not chosen:
        return
    model = study_models.weights_of(catalog, stored)
    if not model:
        say(f"{study_models.missing_weights(stored)}\nTill then large sets have no size.")
        return
    changed = [snapshot.predictions[item.uid, stored.uid] for item in chosen]
    run = cached_distributions if is_worth_caching(snapshot.task, len(chosen)) else distributions
    found = run(model, snapshot.task, [item.query for item in chosen], doing)
    for item, prediction, (distribution,) in zip(chosen, changed, found, strict=True):
        add_exact_figures(prediction, distribution, snapshot.accepted(item), thresholds)
    if not study.refusal:
        predictions.store(study, changed)
