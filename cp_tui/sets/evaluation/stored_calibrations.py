"""A calibration that a study has stored, in the form that gives sets and p-values."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from statistics import median, mode

import numpy as np

from cp_tui.conformal.calibration import BEST, GROUP, PLACE_OF, Calibration, ExcludingCalibration, calibration_type
from cp_tui.guarantees import guarantee_named
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.storage.file import Study
from cp_tui.tasks import task_named
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.context import EXTENTS, SENTENCE
from cp_tui.text.query import Query
from cp_tui.text.splitting import sentence_bounds

ITEM = "item"  # This fact is the place of a score's item among those that its calibration lists.
_ITEMS_EXAMINED = 50


@dataclass(frozen=True)
class Stored:
    calibration: Calibration
    extent: str = SENTENCE  # how much context most of its items had
    passage_words: float = 0  # the median length of its items' passages
    of_several_sentences: bool = False  # Most of its items had a blank or a word within several sentences.

    @property
    def knows_places(self) -> bool:
        """Whether it is not divided into groups, and could be divided by the places of its blanks."""
        return PLACE_OF in self.calibration.facts and not self.calibration.grouping.by

    def had_more_context_than(self, query: Query) -> bool:
        words = query.context.passage_words if query.context else 0
        return EXTENTS.index(query.extent) < EXTENTS.index(self.extent) or 2 * words < self.passage_words

    def of_shape(self, shape: str) -> Calibration | None:
        """Returns the calibration for items of one shape, or None if it is too old to have stored shapes."""
        if not shape:
            return self.calibration
        shapes = self.calibration.facts.get("shape")
        return None if shapes is None else self.calibration.only(shapes == shape)

    def share_not_empty(self, level: Fraction) -> float | None:
        """Returns the share of the calibration items whose sets at this level are not empty, where that matters."""
        whole = self.calibration
        if not isinstance(whole, ExcludingCalibration) or BEST not in whole.facts:
            return None
        groups = whole.facts[GROUP].tolist() if whole.grouping.by else [""] * len(whole.scores)
        thresholds = {name: whole.of(name).threshold(level) for name in set(groups)}
        not_empty = whole.facts[BEST] <= np.array([thresholds[name] for name in groups])
        return float(whole.weights[not_empty].sum() / whole.weights.sum())


def load(study: Study, version: Version, model: str) -> Stored:
    scores, weights, facts = calibrations.stored_scores(study, version, model)
    kind = calibration_type(guarantee_named(version.target).excluding)
    extent, passage_words = mode(facts.get("extent") or [SENTENCE]), median(facts.get("passage_words") or [0])
    calibration = kind(scores, weights, facts.pop("sentence", None), facts, version.models[model].grouping)
    return Stored(calibration, extent, passage_words, _is_of_several_sentences(study, version))


def refitted_without(study: Study, version: Version, model: str, tested: Collection[str]) -> Calibration | None:
    """A stored calibration less the scores of these items, so that they can test it. None if those are not known."""
    calibration = load(study, version, model).calibration
    is_tested = np.array([uid in tested for uid in calibrations.items_used(study, version)], dtype=bool)
    if not is_tested.any() or not calibration.items:
        return calibration
    if ITEM not in calibration.facts:
        return None
    return calibration.only(~is_tested[calibration.facts[ITEM]])


def _is_of_several_sentences(study: Study, version: Version) -> bool:
    if not version.basis.source or not version.basis.source.is_own:
        return False
    task, uids = task_named(version.task), calibrations.items_used(study, version)[:_ITEMS_EXAMINED]
    if isinstance(task.scope, WholeText):
        return False
    several = sum(len(list(sentence_bounds(items.get(study, task, uid).query))) > 1 for uid in uids)
    return 2 * several > len(uids)
