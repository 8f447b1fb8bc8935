"""The answered units that people are asked about again after a change of the labels."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling import settings
from cp_tui.labelling.lessons import Lessons
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import TO_LOOK_AGAIN, Batch
from cp_tui.tasks.label_list import ADD, REMOVE
from cp_tui.tasks.own_labels import list_of


class SecondLook:
    def __init__(self, labelling: Labelling, batches: Sequence[Batch], settled: Mapping[int, Settled]) -> None:
        labels = labelling.task.labels
        changes = list_of(labelling.task).changes if labels.added_at or labels.has_former_labels else ()
        self._changed_at = max((each.created_at for each in changes if each.kind in (ADD, REMOVE)), default="")
        self._lacked, self._settled = labels.added_since, settled
        self._looks = [each for each in batches if each.kind == TO_LOOK_AGAIN and each.created_at > self._changed_at]
        self._offered = {unit for each in self._looks for unit in each.suggestions.units}

    @property
    def is_due(self) -> bool:
        """A look follows each change, and another follows as long as the last one found units for a new label."""
        if not self._looks:
            return bool(self._changed_at)
        latest = (self._settled.get(unit) for unit in self._looks[-1].suggestions.units)
        return any(each and set(self._lacked(0)).intersection(each.answer.labels) for each in latest)

    def units(self, void: Collection[int], lessons: Lessons, held_out: Callable[[], np.ndarray]) -> np.ndarray:
        """Those that lost their label, those skipped before a label was added, and those likeliest to deserve it."""
        skipped = (it for it, each in self._settled.items() if each.answer.is_skip and self._lacked(each.by.additions))
        likely = np.zeros(0, dtype=int)
        if (unasked := lessons.unknown.any(axis=1) & ~np.isin(lessons.units, list(self._offered))).any():
            chances = (held_out() * lessons.unknown).sum(axis=1)[unasked]
            wanted = max((chances > settings.LOOK_AGAIN_ABOVE).sum(), 0 if self._looks else settings.FIRST_LOOK)
            likely = lessons.units[unasked][np.argsort(-chances)[: min(wanted, settings.SMALLEST_BATCH)]]
        return np.array(sorted({*void, *skipped, *likely.tolist()} - self._offered), dtype=int)
