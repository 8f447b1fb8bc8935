"""The finished items behind a study's figures, with what each model's sets did on them."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.levels import items_needed
from cp_tui.sets.comparing.comparison import ComparedModel
from cp_tui.sets.comparing.results import ItemResult, ModelOnItem
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.evaluation.stacked import Stacked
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
    names = [entry.calibration.grouping.of(case.place, case.best_score) for case in cases]
    groups = {name: entry.calibration.of(name) for name in set(names)}
    thresholds = {name: [own.threshold(level) for level in levels] for name, own in groups.items()}
    demands = Stacked()
    for case in cases:
        demands.add(case.scores, case.weights, case.excluding)
    covered = demands.share_met(np.array([thresholds[name] for name in names])).round(3)
    # Most items have the same few rows, which are kept once.
    rows: dict[bytes, list[float]] = {}
    # A stored threshold rests on the test items too, so they can make its sets "everything".
    on_every_item = Calibration(
        np.concatenate([case.scores for case in cases]), np.concatenate([case.weights for case in cases])
    )
    spoiled_for_all = _beyond_the_ceiling(on_every_item, levels)
    spoiled_in_group = {name: _beyond_the_ceiling(own, levels) for name, own in groups.items()}
    for case, name, row in zip(cases, names, covered, strict=True):
        spoiled = []
        if entry.calibrated_on == FROM_STUDY and math.inf in case.scores.tolist():
            spoiled = spoiled_for_all + (spoiled_in_group[name] if case.item.role == "calibration" else [])
        yield case.item.uid, ModelOnItem(case.best_label, rows.setdefault(row.tobytes(), row.tolist()), spoiled)


def _beyond_the_ceiling(calibration: Calibration, levels: Sequence[Fraction]) -> list[float]:
    """The levels whose sets are "everything" although there are enough items."""
    possible = (level for level in levels if calibration.items >= items_needed(level))
    return [float(level) for level in possible if calibration.threshold(level) == math.inf]
