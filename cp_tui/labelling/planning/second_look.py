"""The answered units that people are asked about again after a change of the labels."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning import settings
from cp_tui.labelling.learning.learning import Learning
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

    def units(self, void: Collection[int], learning: Learning) -> np.ndarray:
        """Those that lost their label, those skipped before a label was added, and those likeliest to deserve it."""
        newer = {
            unit: labels
            for unit, each in self._settled.items()
            if unit not in self._offered and (labels := self._lacked(each.by.additions))
        }
        held_out = learning.label_chances() if newer.keys() & learning.answered.keys() else {}
        chances = {unit: sum(held_out[unit][label] for label in newer[unit]) for unit in newer if unit in held_out}
        wanted = max(
            sum(it > settings.LOOK_AGAIN_ABOVE for it in chances.values()), 0 if self._looks else settings.FIRST_LOOK
        )
        likely = sorted(chances, key=chances.__getitem__, reverse=True)[: min(wanted, settings.SMALLEST_BATCH)]
        return np.array(sorted({*void, *(newer.keys() - learning.answered.keys()), *likely} - self._offered), dtype=int)
