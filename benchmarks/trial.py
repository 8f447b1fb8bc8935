"""How often the trial's test finds a difference that is not there, and one that is, with simulated annotators."""

import numpy as np

from cp_tui.sets.trial import analysis
from tests.support.trials import simulated_responses

RUNS, PERMUTATIONS = 500, 999


def findings(judgments, gain, measure):
    """[run, pair]: whether it was called different, and whether its interval held the truth."""
    runs = [analysis.effects(simulated_responses(judgments, seed, gain), measure, PERMUTATIONS) for seed in range(RUNS)]
    truth = 1 if measure == "time" else gain
    held = [low <= truth <= high for low, high in (run[0].interval for run in runs)]
    return np.array([[effect.adjusted_p_value <= analysis.LEVEL for effect in run] for run in runs]), np.mean(held)


if __name__ == "__main__":
    for measure in ("accuracy", "time"):
        found, held = findings(900, 0, measure)
        print(f"The same {measure}: some pair differs in {found.any(axis=1).mean():.1%}; intervals hold {held:.1%}")
    found, held = findings(needed := analysis.needed(0.7), analysis.DIFFERENCE, "accuracy")
    print(f"5 points, {needed:,} judgments: found against top-k in {found[:, 0].mean():.1%}; intervals hold {held:.1%}")
