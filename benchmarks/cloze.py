"""Recalibration on real people's answers, over many random splits.

FILE has the columns text, answer and weight, as for `cp-tui import`. The figures in docs/results.md
use the completion norms of Peelle et al. (2020).
"""

import argparse
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

from cp_tui.evaluation import study_cases
from cp_tui.guarantees import ACCEPTABLE, ANNOTATOR
from cp_tui.predictors.catalog import Catalog
from cp_tui.study.file import opened_or_created
from cp_tui.study.items import role_of
from cp_tui.tasks import WORD
from cp_tui.workflows import scoring
from cp_tui.workflows.importing import import_answers
from cp_tui.workflows.recalibrating import recalibrate

LEVELS = {ACCEPTABLE: [Fraction(9, 10)], ANNOTATOR: [Fraction(7, 10), Fraction(8, 10), Fraction(9, 10)]}


def each_split(snapshot, count):
    """Give the items the roles that each seed in turn would have given them."""
    for seed in range(count):
        for item in snapshot.items:
            item.role = role_of(item.query.text, seed, 0)
        yield seed


def measure_all_sets(study, catalog, snapshot, count):
    """One pass of each model, for the thresholds of every split."""
    for model in snapshot.models:
        thresholds = set()
        for guarantee, levels in LEVELS.items():
            cases = study_cases.cases(snapshot, model, guarantee)
            for _ in each_split(snapshot, count):
                thresholds.update(map(study_cases.calibrate(cases).threshold, levels))
        scoring.measure_sizes(study, catalog, snapshot, model, (snapshot.items, thresholds))


def summary(sides):
    finite = [side for side in sides if side.threshold is not None]
    if not finite:
        return "everything"
    coverage, median, mean = (
        np.array([getattr(side, name) for side in finite]) for name in ("coverage", "median_size", "mean_size")
    )
    low, high = np.quantile(coverage, [0.05, 0.95])
    reached = f", reached in {len(finite)} splits" * (len(finite) < len(sides))
    sizes = f"median {np.median(median):,.0f}, mean {mean.mean():,.1f}"
    return f"{coverage.mean():.1%} ({low:.1%} to {high:.1%}), {sizes}{reached}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--models", default="bert")
    arguments = parser.parse_args()
    catalog = Catalog.from_environment()
    with tempfile.TemporaryDirectory() as folder, opened_or_created(Path(folder) / "cloze.db") as study:
        import_answers(study, catalog, WORD, arguments.file, arguments.models.split(","), unaided=True)
        snapshot = scoring.scored_snapshot(study, catalog, WORD)
        measure_all_sets(study, catalog, snapshot, arguments.splits)
        print("Held-out coverage: mean (5th to 95th percentile of splits), then set size.")
        for guarantee, levels in LEVELS.items():
            results = [
                recalibrate(study, catalog, snapshot, guarantee, levels, store=False).rows
                for _ in each_split(snapshot, arguments.splits)
            ]
            for rows in zip(*results, strict=True):
                ceiling = np.mean([row.ceiling for row in rows])
                print(f"{rows[0].model}, {guarantee.name} at {rows[0].confidence:.0%} (ceiling {ceiling:.1%})")
                print(f"  Brown calibration: {summary([row.before for row in rows])}")
                print(f"  recalibrated:      {summary([row.after for row in rows])}", flush=True)


if __name__ == "__main__":
    main()
