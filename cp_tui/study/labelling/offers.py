"""Which labels a screen lists for a corpus's unit, and in which order."""

from collections.abc import Mapping

from cp_tui.annotation.opinions import Offered
from cp_tui.study.labelling.steps import MOST_CANDIDATES
from cp_tui.tasks.label_sets import LabelSet

MOST_LISTED = 10


def lists_every_label(labels: LabelSet) -> bool:
    return len(labels.ids) <= MOST_LISTED


def offer(labels: LabelSet, ranked: Mapping[str, float | None], with_chances: bool) -> Offered:
    """`ranked` is the model's short list, which may be older than the labels.

    Without chances, the order tells nothing.
    """
    chances: dict[str, float] = {}
    for given, chance in ranked.items():
        if label := labels.present(given):
            chances[label] = chances.get(label, 0) + (chance or 0)
    if lists_every_label(labels):
        listed = list(labels.ids)
    else:
        listed = list(dict.fromkeys([*chances, *labels.all_present(labels.added_at)]))[:MOST_CANDIDATES]
        listed = listed if with_chances else sorted(listed, key=labels.ids.index)
    return {label: chances.get(label, 0) if with_chances else None for label in listed}
