"""What a round needs besides its ordinary items: checks on attention, and a trial's design."""

from collections.abc import Sequence

import numpy as np

from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.inference import distributions
from cp_tui.seeding import shuffled
from cp_tui.sets.models.study_models import ModelInUse, drawing_of
from cp_tui.study.rounds.items import EVERYONE, Item
from cp_tui.study.rounds.rounds import Design
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task
from cp_tui.text.display import counted

TRIED_FOR_A_CHECK = 10
_FEWEST_CALIBRATION_ITEMS = 50


def plainest(task: Task, in_use: Sequence[ModelInUse], candidates: Sequence[Item], count: int) -> list[Item]:
    """Turn the items whose known answer the models on screen are surest of into attention checks."""
    queries, doubt = [item.query for item in candidates], np.zeros(len(candidates))
    for each in in_use:
        if each.stored.on_screen:
            found = zip(candidates, distributions(each.model, task, queries, "Choosing checks"), strict=True)
            doubt += [distribution.score(item.original or "") for item, (distribution,) in found]
    chosen = [candidates[number] for number in np.argsort(doubt, kind="stable")[:count]]
    for item in chosen:
        item.role, item.overlap = "check", EVERYONE
    return chosen


def mixed_in(queued: Sequence[Item], checks: Sequence[Item], seed: int) -> list[Item]:
    """Puts one check at a random place in each equal stretch of the queue, but never first or last."""
    waiting = [number for number, item in enumerate(queued) if item.overlap][1:]
    if len(checks) > len(waiting):
        raise CpTuiError(f"{counted(len(checks), 'check')} cannot be hidden among so few items.", "Ask for fewer.")
    stretches = np.array_split(waiting, len(checks)) if checks else []
    before = {
        shuffled(stretch.tolist(), "check", seed)[0]: check for stretch, check in zip(stretches, checks, strict=True)
    }
    return [each for number, item in enumerate(queued) for each in (before.get(number), item) if each]


def require_a_closed_task(task: Task, k: int) -> None:
    if not task.labels.closed:
        raise CpTuiError(
            f"A trial needs a task with a list of labels, and {task.name} has none.", "Try --task pos-visible."
        )
    if k >= len(task.labels.ids):
        raise CpTuiError(f"--top-k must be less than the number of labels, {len(task.labels.ids)}.")


def trial(task: Task, in_use: Sequence[ModelInUse], chosen: Sequence[Item], k: int, settings: Settings) -> Design:
    """The last model on screen gives the help. A lab's own calibration items set its threshold, and leave the queue."""
    helper = [each for each in in_use if each.stored.on_screen][-1]
    unknown = sum(not item.original for item in chosen)
    if unknown:
        column = next(iter(task.scope.answer_fields), "answer")
        raise CpTuiError(
            f"A trial needs every item's known answer, and {unknown:,} have none.", f"Add a column {column}."
        )
    fewest = min(len(task.labels.of_item(item.query).ids) for item in chosen)
    if k >= fewest:
        raise CpTuiError(
            f"An item has only {fewest} {task.labels.noun}s, so a list of {k} tells nothing.", "Lower --top-k."
        )
    if all(item.source == corpus_for(task).title for item in chosen):
        stored = corpus_scores.obtain(helper.model, task, ranked=True, drawing=drawing_of(task, settings))
        assert stored.ranks is not None
        scores, ranks = stored.scores, stored.ranks
    else:
        own = [item for item in chosen if item.role == "calibration"]
        if len(own) < _FEWEST_CALIBRATION_ITEMS:
            raise CpTuiError(
                f"A trial needs {_FEWEST_CALIBRATION_ITEMS} of your items for calibration, and has {len(own)}.",
                "About half of them get that role, so bring 120 or more.",
            )
        found = zip(own, distributions(helper.model, task, [item.query for item in own], "Calibrating"), strict=True)
        pairs = [(each.score(item.original or ""), each.rank(item.original or "")) for item, (each,) in found]
        scores, ranks = np.array(pairs).T
        for item in own:
            item.overlap = 0
    covered = int(np.sum(ranks <= k))
    if not covered:
        raise CpTuiError(f"{helper.model.name}'s best {k} labels never hold the known answer.", "Raise --top-k.")
    say(
        f"The trial's help comes from {helper.model.name}: its best {k}, or its sets. "
        f"Both hold the answer for {covered / len(scores):.1%} of {len(scores):,} calibration items. "
        f"People will get {sum(item.overlap > 0 for item in chosen):,} other items."
    )
    return Design(helper.stored.uid, k, float(np.sort(scores)[covered - 1]), covered / len(scores), len(scores))
