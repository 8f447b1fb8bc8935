"""The finished items behind a study's figures, with what each model's sets did on them."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.levels import items_needed
from cp_tui.sets.comparing.comparison import ComparedModel
from cp_tui.sets.comparing.results import ItemResult, ModelOnItem
from cp_tui.sets.evaluation import study_cases
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.evaluation.study_cases import StudyCase
from cp_tui.study.rounds.calibrations import FROM_STUDY


def of_a_target(
    evidence: Evidence, found: Sequence[tuple[ComparedModel, Sequence[StudyCase]]], levels: Sequence[Fraction]
) -> list[ItemResult]:
    """`found` has each model's entry and cases. An item that someone has yet to judge is left out."""
    snapshot = evidence.snapshot
    by_model = {entry.model: dict(_on_each_item(entry, cases, levels)) for entry, cases in found}
    results = []
    for item, _ in evidence.used:
        if item.uid in snapshot.unfinished or not all(item.uid in each for each in by_model.values()):
            continue
        given = snapshot.judgments.get(item.uid, ())
        result = ItemResult(
            uid=item.uid,
            target=evidence.guarantee.name,
            role=item.role,
            text=item.query.marked_text,
            known=item.original or None,
            accepted=list(dict.fromkeys(label for judgment in given for label in judgment.accepted)),
            rejected=list(dict.fromkeys(label for judgment in given for label in judgment.rejected)),
            models={name: each[item.uid] for name, each in by_model.items()},
        )
        results.append(result)
    return results


def _on_each_item(
    entry: ComparedModel, cases: Sequence[StudyCase], levels: Sequence[Fraction]
) -> Iterator[tuple[str, ModelOnItem]]:
    grouped = study_cases.in_groups(cases, entry.calibration.grouping)
    groups = {name: entry.calibration.of(name) for name in {case.group for case in grouped}}
    thresholds = {name: np.array([own.threshold(level) for level in levels]) for name, own in groups.items()}
    # A stored threshold rests on the test items too, so they can make its sets "everything".
    on_every_item = Calibration(
        [score for case in cases for score in case.scores], [weight for case in cases for weight in case.weights]
    )
    for case in grouped:
        spoiled = []
        if entry.calibrated_on == FROM_STUDY and np.isposinf(case.scores).any():
            spoiled = _beyond_the_ceiling(on_every_item, levels)
            if case.item.role == "calibration":
                spoiled += _beyond_the_ceiling(groups[case.group], levels)
        (best,) = case.rankings[case.group].best(1)
        covered = case.share_met(case.scores, thresholds[case.group]).round(3).tolist()
        yield case.item.uid, ModelOnItem(best, covered, spoiled)


def _beyond_the_ceiling(calibration: Calibration, levels: Sequence[Fraction]) -> list[float]:
    """The levels whose sets are "everything" although there are enough items."""
    possible = (level for level in levels if calibration.items >= items_needed(level))
    return [float(level) for level in possible if calibration.threshold(level) == math.inf]
