"""Adding a round of items to a study: the slow work first, then one short transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from cp_tui.conformal.calibration import BEST, Calibration
from cp_tui.conformal.groups import DIFFICULTY
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL
from cp_tui.labelling.models import own_models
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores, difficulty
from cp_tui.predictors.core.model import Model
from cp_tui.sets.models.study_models import ModelInUse, drawing_of
from cp_tui.sets.preparing import predicting
from cp_tui.study.answering import label_lists
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import (
    calibrations,
    items,
    judgments,
    models,
    predictions,
    queue,
    retirements,
    rounds,
    training_items,
)
from cp_tui.study.rounds.calibrations import RestsOn, Version
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import Prediction
from cp_tui.study.rounds.rounds import Round, RoundPlan
from cp_tui.study.rounds.sources import OWN, Basis, Source
from cp_tui.study.rounds.stimuli import Stimulus, add_stimuli
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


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
    With a `group`, the corpus's calibration for each such group is used. New items leave earlier rounds as they are.
    """
    changed = replace(study.settings, **settings or {})
    corpus = corpus_for(task)
    old_items = items.of_task(study, task)
    if any(item.source == corpus.title for item in (*old_items, *new_items)):
        require_unseen_sentences((each.model for each in in_use), task)
    every_item = [*old_items, *new_items]
    unseen = _unseen_in_training(task, every_item, in_use)
    own_models.require_unseen_texts((each.model for each in in_use), unseen)
    shown = [each.stored.uid for each in in_use if each.stored.on_screen]
    active = None if relabelling else calibrations.active(study, task)
    kept = None if relabelling else _calibration_to_keep(study, task, shown, group)
    fresh: dict[str, Calibration] = {}
    if not kept:
        by = group or (active.grouped_by if active and corpus.is_known_text else "")
        drawing = drawing_of(task, changed)
        for each in in_use:
            if each.stored.on_screen:
                grouping = difficulty.grouping_for(each.model, task, by, drawing)
                scores = corpus_scores.obtain(each.model, task, drawing=drawing, by=by)
                fresh[each.stored.uid] = scores.pooled(grouping)
    thresholds, answers = _thresholds(study, task, fresh, kept), defaultdict(set)
    for judgment in (*judgments.counted_history(study, task), *imported):
        answers[judgment.item].update(judgment.accepted)
    made = predicting.predict(task, in_use, new_items, thresholds, answers, changed)
    for each in in_use:
        done = set() if each.stored.uid in fresh else predictions.items_predicted(study, each.stored.uid)
        lacking = [item for item in old_items if item.uid not in done]
        made += predicting.predict(task, [each], lacking, thresholds, answers, changed)
    origin, basis = corpus.name, Basis(Source(corpus.title), True)
    known: list[Item] = []
    if fresh and not corpus.has_sentences:
        origin, basis = calibrations.FROM_STUDY, Basis(Source(OWN), True)
        on_screen = [each for each in in_use if each.stored.on_screen]
        known = _with_known_answers(study, _unseen_in_training(task, every_item, on_screen))
        fresh = _on_known_answers(task, fresh, known, made)
    for each in in_use:
        each.model.catalog.keep(each.model)

    with study.writing(), (relabelling or nullcontext)():
        taken = items.uids(study)
        if any(item.uid in taken for item in new_items):
            raise CpTuiError("Another process added some of the same items meanwhile.", "Run this again.")
        if items.drawing_is_fixed(study) and drawing_of(task, study.settings) != drawing_of(task, changed):
            raise CpTuiError("Another process added items that are drawn in another way.", "Run this again.")
        if new_items:
            study.configure(settings or {})
        elif settings:  # Settings that come without a new round apply to every round.
            rounds.change(study, None, settings)
        earlier, shown_before = rounds.of_task(study, task), models.on_screen(study, task)
        for each in in_use:
            label_lists.store(study, task, each.model.config.base)
            models.store(study, each.stored, each.newly_adopted)
        models_changed = set(models.on_screen(study, task)) != set(shown_before)
        # Earlier rounds change only if the lead asks for other models or groups, and for nothing else.
        is_about_earlier_rounds = not new_items and not imported
        if models_changed and is_about_earlier_rounds:
            free = [each for each in earlier if not each.frozen_calibration and not each.locked]
            rounds.show_present_models(study, task, free)
        for_later_rounds = bool(active) and not (group and is_about_earlier_rounds)
        if fresh:
            rests_on = RestsOn([item.uid for item in known])
            calibrations.store(study, task, ORIGINAL.name, origin, basis, fresh, False, rests_on, for_later_rounds)
        if new_items:
            rounds.add(study, task, new_items, plan or RoundPlan(), calibrations.active_uid(study, task))
        add_stimuli(study, stimuli)
        predictions.store(study, made)
        for judgment in imported:
            judgments.append(study, judgment)
        if imported:
            queue.tidy_after_import(study)
    if active and (fresh or models_changed) and (in_force := calibrations.active(study, task)):
        say(_about_the_change(study, task, in_force, earlier, is_about_earlier_rounds))


def _calibration_to_keep(study: Study, task: Task, shown: Sequence[str], group: str | None) -> Version | None:
    """The stored calibration that the screen would use for these models, unless the lead asks for other groups."""
    uid = calibrations.latest_for(study, task, shown)
    version = calibrations.get(study, uid) if uid else None
    if not version or not group:
        return version
    wanted = difficulty.graded(task, ()).kind if group == DIFFICULTY else group
    return version if not version.from_study and version.grouping.kind == wanted else None


def _about_the_change(
    study: Study, task: Task, active: Version, earlier: Sequence[Round], may_have_changed: bool
) -> str:
    """Says what new rounds will show, and which of the earlier ones show that too."""
    present = models.on_screen(study, task)
    known, corpus = models.every(study, task), corpus_for(task)
    origin = "the study's own" if active.from_study else f"{corpus.title}'s"
    groups = f", by {active.grouping.kind}" if active.grouped_by else ""
    shown = f"{' and '.join(known[uid].name for uid in present)} under calibration {active.version} ({origin}{groups})"
    moved: list[str] = []
    unchanged: list[str] = []
    for each in earlier:
        now = rounds.get(study, each.uid)
        follows = set(now.models) == set(present) and calibrations.uid_for_round(study, now) == active.uid
        (moved if may_have_changed and follows else unchanged).append(str(each.number))
    lines = [f"The screen now shows {shown}." if moved else f"From here on, new rounds show {shown}."]
    if unchanged:
        lines.append(f"Rounds that keep their own models: {', '.join(unchanged)}.")
    if not active.from_study:
        lines.append("`cp-tui recalibrate` uses the judgments instead.")
    return " ".join(lines)


def _unseen_in_training(task: Task, every: Sequence[Item], in_use: Iterable[ModelInUse]) -> list[Item]:
    learned_from = {uid for each in in_use for uid in each.stored.learned_from}
    seen = training_items.seen_in_training(task, every, learned_from)
    return [item for item in every if item.uid not in seen]


def _with_known_answers(study: Study, every: Iterable[Item]) -> list[Item]:
    retired = retirements.retired(study)
    return [item for item in every if item.role == "calibration" and item.original and item.uid not in retired]


def _on_known_answers(
    task: Task, wanted: Iterable[str], known: Sequence[Item], made: Sequence[Prediction]
) -> dict[str, Calibration]:
    """Calibrates each model on the items' known answers, for a task with no corpus. Too few give trivial sets."""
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


def _thresholds(
    study: Study, task: Task, fresh: Mapping[str, Calibration], kept: Version | None
) -> dict[str, set[float]]:
    """Returns, for each model, every threshold at which the screen may need the exact size of a set."""
    thresholds: dict[str, set[float]] = defaultdict(set)
    for version in filter(None, [kept, *calibrations.in_use(study, task)]):
        for model, stored in version.models.items():
            thresholds[model].update(stored.every)
    for model, calibration in fresh.items():
        thresholds[model].update(calibration.every_threshold())
    return thresholds
