"""Converting a study's calibration to the form that the file stores, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median, mode

import numpy as np

from cp_tui.conformal.calibration import Calibration, calibration_type
from cp_tui.evaluation import study_cases
from cp_tui.evaluation.study_cases import StudyCase
from cp_tui.guarantees import guarantee_named
from cp_tui.study.rounds import calibrations
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.context import EXTENTS, SENTENCE
from cp_tui.text.query import Query


def per_score(task: Task, cases: Sequence[StudyCase], calibration: Calibration) -> dict[str, list]:
    """Returns the details to store about the item behind each score, in the calibration's order."""
    chosen = study_cases.for_calibration(cases)
    by_case: dict[str, Sequence[object]] = {}
    if any(shapes := [task.scope.shape(case.item.query) for case in chosen]):
        by_case["shape"] = shapes
    if any(case.item.query.context for case in chosen):
        by_case["extent"] = [case.item.query.extent for case in chosen]
        contexts = (case.item.query.context for case in chosen)
        by_case["passage_words"] = [context.passage_words if context else 0 for context in contexts]
    if any(case.excluding for case in chosen):
        by_case["best"] = [case.best_score for case in chosen]
    details = {name: study_cases.for_each_score(chosen, values)[calibration.order] for name, values in by_case.items()}
    return {name: values.tolist() for name, values in {"sentence": calibration.sentences, **details}.items()}


@dataclass(frozen=True)
class Stored:
    calibration: Calibration
    shapes: np.ndarray | None
    best_scores: np.ndarray | None
    extent: str = SENTENCE  # how much context most of its items had
    passage_words: float = 0  # the median length of its items' passages

    def had_more_context_than(self, query: Query) -> bool:
        words = query.context.passage_words if query.context else 0
        return EXTENTS.index(query.extent) < EXTENTS.index(self.extent) or 2 * words < self.passage_words

    def of_shape(self, shape: str) -> Calibration | None:
        """Returns the calibration for items of one shape, or None if it is too old to have stored shapes."""
        if not shape:
            return self.calibration
        return None if self.shapes is None else self.calibration.only(self.shapes == shape)

    def share_not_empty(self, level: Fraction) -> float | None:
        """Returns the share of the calibration items whose sets at this level are not empty."""
        if self.best_scores is None:
            return None
        not_empty = self.best_scores <= self.calibration.threshold(level)
        return float(np.average(not_empty, weights=self.calibration.weights))


def load(study: Study, version: Version, model: str) -> Stored:
    scores, weights, details = calibrations.stored_scores(study, version, model)
    kind = calibration_type(guarantee_named(version.target).excluding)
    shapes, best = (np.array(details[name]) if name in details else None for name in ("shape", "best"))
    extent, passage_words = mode(details.get("extent") or [SENTENCE]), median(details.get("passage_words") or [0])
    return Stored(kind(scores, weights, details.get("sentence")), shapes, best, extent, passage_words)
