"""How far genre's coverage would vary if only 50 documents calibrated it.

python -m benchmarks.genre

The held-out documents are divided at random into two halves, again and again. No model has learned from either.
"""

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import BROWN, examples
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.sets.evaluation.chance import expected_range
from cp_tui.tasks import GENRE

DIVISIONS = 1_000


def main():
    splits, level = BROWN.splits("document"), GENRE.confidence
    held_out = list(examples.draw(GENRE, [*splits.calibration, *splits.test]))
    documents = np.unique([each.sentence.document for each in held_out], return_inverse=True)[1]
    answers = [GENRE.labels.positions[each.answers[0]] for each in held_out]
    for name in GENRE.models:
        found = distributions(Catalog.from_environment().find(name, GENRE), GENRE, [each.query for each in held_out])
        table = np.array([distribution.scores for (distribution,) in found])
        scores, runs = table[np.arange(len(table)), answers], []
        for seed in range(DIVISIONS):
            tested = (np.random.default_rng(seed).permutation(documents.max() + 1) % 2 == 0)[documents]
            calibration = Calibration(scores[~tested], sentences=documents[~tested])
            threshold = calibration.threshold(level)
            low, high = expected_range(GENRE, calibration, np.full(tested.sum(), ""), level)
            coverage = np.mean(scores[tested] <= threshold)
            runs.append((100 * coverage, (table[tested] <= threshold).sum(axis=1).mean(), low <= coverage <= high))
        coverage, size, inside = np.array(runs).T
        low, high = np.quantile(coverage, [0.025, 0.975])
        print(
            f"{name}: {documents.max() + 1} documents, accuracy {np.mean(table.argmin(axis=1) == answers):.1%}, "
            f"size {size.mean():.2f}, covered {coverage.mean():.1f}% ({low:.1f}-{high:.1f} in 95% of divisions); "
            f"inside the expected range in {inside.mean():.1%}"
        )


if __name__ == "__main__":
    main()
