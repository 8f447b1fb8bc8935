"""How far from its level a measured coverage can fall by chance alone."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import design_effect, expected_coverage, share_interval
from cp_tui.figures import Interval
from cp_tui.sets.evaluation.evaluator import Evaluation
from cp_tui.tasks import Task
from cp_tui.text.display import counted


def expected_range(task: Task, calibration: Calibration, groups: np.ndarray, level: Fraction) -> Interval | None:
    """Return the range that coverage should fall in, for test items that are in these groups."""
    parts = _parts(calibration, groups).values()
    sizes = [_effective(task, calibration.of(groups[inside][0]), int(inside.sum()), level) for inside in parts]
    return expected_coverage(sizes, level)


def _parts(calibration: Calibration, groups: np.ndarray) -> dict[str, np.ndarray]:
    """For each set of items that share a threshold, its title and a mask of the test items in it."""
    members = defaultdict(list)
    for name in np.unique(groups).tolist():
        members[calibration.title_of(name)].append(name)
    return {title: np.isin(groups, names) for title, names in members.items()}


def _effective(task: Task, calibration: Calibration, tested: int, level: Fraction) -> tuple[int, int]:
    """Count the calibration and the test items. Those of one document are alike, so they count as fewer."""
    effect = 1.0
    if task.split == "document" and calibration.items:
        missed = np.arange(len(calibration.scores)) >= float(level) * len(calibration.scores)
        effect = design_effect(missed.astype(float), calibration.sentences)
    return round(calibration.items / effect), max(1, round(tested / effect))


def shortfalls(task: Task, calibration: Calibration, evaluation: Evaluation, level: Fraction) -> Iterator[str]:
    """Explain each coverage whose interval lies below the level, overall or in a group that is calibrated apart."""
    groups, covered = evaluation.groups, evaluation.levels[level].sets.covered
    parts = {"": np.ones(len(groups), dtype=bool)}
    if calibration.grouping.by:
        for title, inside in _parts(calibration, groups).items():
            parts[f" for {calibration.grouping.named([title])}"] = inside
    for where, inside in parts.items():
        interval = share_interval(covered[inside], evaluation.outcomes.sentences[inside])
        if not interval or interval[1] >= level:
            continue
        expected = expected_range(task, calibration, groups[inside], level)
        if not expected:
            continue
        measured, (low, high) = covered[inside].mean(), expected
        items = calibration.of(groups[inside][0]).items if where else calibration.items
        verdict = "so chance can explain it"
        if measured < low:
            verdict = "so either this is rare bad luck, or the test items differ from the calibration items"
        yield (
            f"the coverage{where} is {measured:.1%}, below {levels.percent(level)}. Its brackets leave out the luck of "
            f"the {counted(items, 'calibration item')}. With that luck, 95% of repeats give {low:.1%} to {high:.1%}, "
            f"{verdict}"
        )
