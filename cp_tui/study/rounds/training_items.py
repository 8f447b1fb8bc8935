"""Which items a model may learn from, and which it can then never be calibrated or tested on."""

import math
from collections.abc import Collection, Sequence

from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task

_NINE_IN_TEN = 1.28  # standard deviations


def _kept_whole(task: Task, item: Item) -> str:
    """The sentence or document that an item's role was drawn for."""
    if task.split == "document" and item.document:
        return item.document
    if item.original and not task.labels.closed:
        return item.query.filled_with(item.original)
    return item.query.text


def eligible(task: Task, among: Sequence[Item], settings: Settings, share: float) -> list[Item]:
    """The items that the study set aside for training or, if it set none aside, this share of all of them.

    The share lies on both sides of the hash's midpoint, so it takes as many calibration items as test items.
    """
    if settings.training_share:
        return [item for item in among if item.role == "training"]

    def is_in_the_share(item: Item) -> bool:
        return abs(items.role_hash(_kept_whole(task, item), settings.seed) - 0.5) < share / 2

    return [item for item in among if item.counts and is_in_the_share(item)]


def enough_for(wanted: int, share: float) -> int:
    """How many items it takes, about nine times in ten, for this many to fall within a share of them."""
    return math.ceil((wanted + _NINE_IN_TEN * math.sqrt(wanted * (1 - share))) / share)


def seen_in_training(task: Task, every: Sequence[Item], learned_from: Collection[str]) -> set[str]:
    """The uids of a model's training items, and of any others from the same sentences or documents."""
    if not learned_from:
        return set()
    whole = {item.uid: items.letters(_kept_whole(task, item)) for item in every}
    learned = {whole[uid] for uid in learned_from if uid in whole}
    return {uid for uid, text in whole.items() if text in learned}
