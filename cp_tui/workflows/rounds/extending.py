"""Adding a round of items to a study: the slow work first, then one short transaction."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from cp_tui.conformal.calibration import BEST, Calibration
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores, difficulty
from cp_tui.predictors.core.model import Model
from cp_tui.study.answering import label_lists
from cp_tui.study.rounds import calibrations, items, judgments, models, predictions, queue, retirements, rounds
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.study.rounds.rounds import RoundPlan
from cp_tui.study.rounds.sources import OWN, Basis, Source
from cp_tui.study.rounds.stimuli import Stimulus, add_stimuli
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.workflows.models import own_models
from cp_tui.workflows.models.study_models import ModelInUse, drawing_of
from cp_tui.workflows.rounds import predicting


def extend(
    study: Study,
    task: Task,
    in_use: Sequence[ModelInUse],
    new_items: Sequence[Item] = (),
    imported: Sequence[Judgment] = (),
    plan: RoundPlan | None = None,
    settings: Mapping[str, Any] | None = None,
    stimuli: Sequence[Stimulus] = (),
    relabelling: Callable[[], AbstractContextManager] | None = None,
    group: str | None = None,
) -> None:
    """Give the study these models, items and judgments, with every prediction that they need.

    If the task has new labels, the writing happens inside `relabelling`, which stores them and drops the old models.
    With a `group`, the screen moves to the corpus's calibration for each such group.
    """
    changed = replace(study.settings, **settings or {})
    corpus = corpus_for(task)
    old_items = items.of_task(study, task)
    if any(item.source == corpus.title for item in (*old_items, *new_items)):
        require_unseen_sentences((each.model for each in in_use), task)
    own_models.require_unseen_texts((each.model for each in in_use), [*old_items, *new_items])
    active = None if relabelling else calibrations.active(study, task)
    on_screen = [each for each in in_use if each.stored.on_screen]
    fresh: dict[str, Calibration] = {}
    new_models = not active or any(each.stored.uid not in active.models for each in on_screen)
    by = group or (active.grouped_by if active and corpus.is_known_text else "")
    if new_models or (group and active and (active.from_study or active.grouped_by != group)):
        drawing = drawing_of(task, changed)
        for each in on_screen:
            grouping = difficulty.grouping_for(each.model, task, by, drawing)
            fresh[each.stored.uid] = corpus_scores.obtain(each.model, task, drawing=drawing, by=by).pooled(grouping)
    thresholds, answers = _thresholds(study, task, fresh), defaultdict(set)
    for judgment in (*judgments.counted_history(study, task), *imported):
        answers[judgment.item].update(judgment.accepted)
    made = predicting.predict(task, in_use, new_items, thresholds, answers, changed)
    for each in in_use:
        done = set() if each.stored.uid in fresh else predictions.items_predicted(study, each.stored.uid)
        lacking = [item for item in old_items if item.uid not in done]
        made += predicting.predict(task, [each], lacking, thresholds, answers, changed)
    origin, basis = corpus.name, Basis(Source(corpus.title), True)
    if fresh and not corpus.has_sentences:
        origin, basis = calibrations.FROM_STUDY, Basis(Source(OWN), True)
        fresh = _on_known_answers(task, fresh, [*old_items, *new_items], made, retirements.retired(study))
    for each in in_use:
        each.model.catalog.keep(each.model)

    with study.writing(), (relabelling or nullcontext)():
        taken = items.uids(study)
        if any(item.uid in taken for item in new_items):
            raise CpTuiError("Another process added some of the same items meanwhile.", "Run this again.")
        if items.drawing_is_fixed(study) and drawing_of(task, study.settings) != drawing_of(task, changed):
            raise CpTuiError("Another process added items that are drawn in another way.", "Run this again.")
        if new_items:
            rounds.pin(study)
            study.configure(settings or {})
        elif settings:  # Settings that come without a new round apply to every round.
            rounds.change(study, None, settings)
        for each in in_use:
            label_lists.store(study, task, each.model.config.base)
            models.store(study, each.stored, each.newly_adopted)
        if fresh:
            calibrations.store(study, task, ORIGINAL.name, origin, basis, fresh)
        if new_items:
            rounds.add(study, task, new_items, plan or RoundPlan(), calibrations.active_uid(study, task))
        add_stimuli(study, stimuli)
        predictions.store(study, made)
        for judgment in imported:
            judgments.append(study, judgment)
        if imported:
            queue.tidy_after_import(study)
    if fresh and active:
        first = f"{corpus.title}'s" if corpus.has_sentences else "its first"
        changed_models = (
            f"The models have changed, so the screen is back on {first} calibration. Run `cp-tui recalibrate`."
        )
        say(changed_models if new_models else f"The screen now uses {first} calibration for each {group}.")


def _on_known_answers(
    task: Task, wanted: Iterable[str], every: Iterable[Item], made: Sequence[Prediction], retired: Container[str]
) -> dict[str, Calibration]:
    """Calibrates each model on the items' known answers, for a task with no corpus. Too few give trivial sets."""
    known = [item for item in every if item.role == "calibration" and item.original and item.uid not in retired]
    predicted = {(each.item, each.model): each for each in made}
    shapes = [task.scope.shape(item.query) for item in known]

    def calibration(model: str) -> Calibration:
        own = [predicted[item.uid, model] for item in known]
        scores = [each.known_scores()[item.original or ""] for item, each in zip(known, own, strict=True)]
        return Calibration(scores, facts={"shape": shapes, BEST: [each.scores[0] for each in own]})

    return {model: calibration(model) for model in wanted}


def require_unseen_sentences(chosen: Iterable[Model], task: Task) -> None:
    for model in chosen:
        if model.config.split != task.split:
            raise CpTuiError(
                f"{model.name} trained on the {model.config.split} split, "
                f"which holds this study's {corpus_for(task).title} sentences.",
                f"Evaluate it with `cp-tui compare-models --split {model.config.split} --items N`.",
            )


def _thresholds(study: Study, task: Task, fresh: Mapping[str, Calibration]) -> dict[str, set[float]]:
    """Returns, for each model, every threshold at which the screen may need the exact size of a set."""
    thresholds: dict[str, set[float]] = defaultdict(set)
    for version in calibrations.in_use(study, task):
        for model, stored in version.models.items():
            thresholds[model].update(stored.every)
    for model, calibration in fresh.items():
        thresholds[model].update(calibration.every_threshold())
    return thresholds
