"""The span-boundary head beside plain several-mask prediction, on the development slice.

This is what the default model and confidence for `span` rest on. Thresholds are read off the slice itself.
"""

from fractions import Fraction

import numpy as np

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import BROWN, examples
from cp_tui.predictors.adopting import obtain
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.tasks import SPAN

ITEMS = 600


def main():
    catalog = Catalog.from_environment()
    chosen = examples.first(ITEMS, SPAN, BROWN.splits().development)
    for name in ("bert", "bert-span", "bilstm"):
        found = [
            blank for (blank,) in distributions(obtain(catalog, name), SPAN, [e.query for e in chosen], "Predicting")
        ]
        true = np.array([blank.score(example.answers[0]) for blank, example in zip(found, chosen, strict=True)])
        sizes = []
        for level in (Fraction(n, 10) for n in (3, 5, 6, 7, 8)):
            threshold = Calibration(true).threshold(level)
            size = (
                "everything" if np.isinf(threshold) else f"{np.mean([blank.size(threshold) for blank in found]):,.1f}"
            )
            sizes.append(f"{size} at {float(level):.0%}")
        accuracy = np.mean(true == [blank.scores[0] for blank in found])
        print(
            f"{name}: accuracy {accuracy:.1%}, ceiling {np.isfinite(true).mean():.1%}, {', '.join(sizes)}", flush=True
        )


if __name__ == "__main__":
    main()
