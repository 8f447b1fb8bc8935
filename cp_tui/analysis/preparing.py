"""Adding a round of items to a study: the slow work first, then one short transaction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cp_tui.analysis import lineup, predicting
from cp_tui.analysis.lineup import Member
from cp_tui.conformal.calibration import Calibration
from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog
from cp_tui.predictors.reference import reference
from cp_tui.progress import say
from cp_tui.seeding import shuffled
from cp_tui.study import calibrations, items, judgments, predictions, queue
from cp_tui.study.file import Study, new_uid, now
from cp_tui.study.items import BROWN, Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.predictions import Prediction
from cp_tui.tasks import Task


def set_overlap(new_items: Sequence[Item], overlap: int, shared: int | None, seed: int) -> None:
    """Give `overlap` annotators to a random `shared` of the items, or to all of them."""
    overlapping = set(shuffled((item.uid for item in new_items), "shared", seed)[:shared])
    for item in new_items:
        item.overlap = overlap if item.uid in overlapping else 1


def extend(
    study: Study,
    task: Task,
    members: Sequence[Member],
    new_items: Sequence[Item] = (),
    imported: Sequence[Judgment] = (),
    freeze: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Give the study these models, items and judgments, with every prediction that they need."""
    old_items = items.of_task(study, task)
    if any(item.source == BROWN for item in (*old_items, *new_items)):
        _require_unseen_brown(members)
    active = calibrations.active(study, task)
    fresh: dict[str, Calibration] = {}
    if not active or any(m.stored.on_screen and m.stored.uid not in active.models for m in members):
        fresh = {m.stored.uid: reference(m.model, task).each_blank() for m in members if m.stored.on_screen}
    made = _predict(study, task, members, old_items, new_items, imported, fresh)
    for member in members:
        catalog.keep(member.model)

    with study.writing():
        taken = items.uids(study)
        if any(item.uid in taken for item in new_items):
            raise CpTuiError("Another process added some of the same items meanwhile. Run this again.")
        study.configure(settings or {})
        lineup.record(study, members)
        if fresh:
            calibrations.store(study, task, "original", "brown", fresh)
        if new_items:
            uid, frozen = new_uid(), calibrations.active_uid(study, task) if freeze else None
            study.insert("rounds", [{"uid": uid, "task": task.name, "frozen_calibration": frozen, "created_at": now()}])
            study.insert("items", (item.row() | {"round": uid} for item in new_items))
        predictions.store(study, made)
        for judgment in imported:
            judgments.append(study, judgment)
        if imported:
            queue.tidy_after_import(study)
    if fresh and active:
        say("The models have changed, so the screen is back on Brown's calibration. Run `cp-tui recalibrate`.")


def _require_unseen_brown(members: Iterable[Member]) -> None:
    for member in members:
        if member.model.config["split"] != "sentence":
            raise CpTuiError(
                f"{member.model.name} trained on the document split, which holds this study's Brown sentences. "
                "Evaluate it with `cp-tui compare-models --split document --items N`."
            )


def _predict(
    study: Study,
    task: Task,
    members: Sequence[Member],
    old_items: Sequence[Item],
    new_items: Sequence[Item],
    imported: Sequence[Judgment],
    fresh: dict[str, Calibration],
) -> list[Prediction]:
    thresholds: dict[str, set[float]] = defaultdict(set)
    for version in calibrations.in_use(study, task):
        for model, stored in version.models.items():
            thresholds[model].update(stored.by_level.values())
    for model, calibration in fresh.items():
        thresholds[model].update(calibrations.grid(calibration).values())
    answers = defaultdict(set)
    for judgment in (*judgments.history(study, task), *imported):
        answers[judgment.item].update(judgment.accepted)

    seed = study.settings["seed"]
    made = predicting.predict(task, members, new_items, thresholds, answers, seed)
    for member in members:
        rows = study.db.execute("SELECT item FROM predictions WHERE model = ?", [member.stored.uid])
        done = set() if member.stored.uid in fresh else {item for (item,) in rows}
        lacking = [item for item in old_items if item.uid not in done]
        made += predicting.predict(task, [member], lacking, thresholds, answers, seed)
    return made
