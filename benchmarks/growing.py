"""What it costs to add rows to a certified file, and how often the grown file's bound fails.

python -m benchmarks.growing BANKING77_FOLDER [--seeds 10] [--runs 500]

Each seed takes 1,200 questions under ten labels through the commands at 5%, without fine-tuning: once all together, and
once as 800 and then 400 more. The grown file's frozen labels then meet fresh samples, so the runs of one seed share
what was learned before that freeze.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.changing_minds import simulate, start, ten_labels
from benchmarks.corpus_studies import run, status
from benchmarks.histories import is_past_its_bound, labels_of
from benchmarks.rows import written
from cp_tui.labelling.planning.orders import draw_sample
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from cp_tui.study.storage.file import Study
from tests.support.certifying import said

FIRST_ROWS = 800


def past_the_bound(path, truth, seeds):
    """For the sample of each seed, whether the export would have more wrong labels than the certificate allows."""
    with Study.open(path) as study:
        state = LabellingState(study)
    freeze, units = state.freeze, np.array(state.freeze.suggestions.units)
    firsts = np.array([state.first_like(unit) for unit in units])
    is_wrong = np.array([freeze.suggestions.label(place) for place in range(len(units))]) != truth[units]
    answers = {unit: said(label) for unit, label in enumerate(truth.tolist())}
    for seed in seeds:
        sample = draw_sample(seed, len(units), units[: freeze.pool], len(freeze.sample))
        cut = standing(replace(freeze, sample=sample.tolist()), answers).cut
        is_judged = np.isin(firsts, [*firsts[sample], *firsts[cut:]])
        yield int(np.sum(is_wrong & ~is_judged)) > freeze.most_wrong


def in_two_parts(folder, name, rows, labels, seed):
    """The study, and its answers in all after each part."""
    study = start(folder, name, rows[:FIRST_ROWS], labels, "--seed", seed)
    first = simulate(study, rows[:FIRST_ROWS])
    run("label", written(rows, folder / "rows.csv"), "--study", study)
    both = simulate(study, rows)
    assert status(study)["certified"] and status(study)["certificate"]["confidence"] >= 0.95
    return study, first, both


def main(data, seeds, runs, folder):
    answers, failures, exports = [], [], []
    for seed in range(seeds):
        rows, labels = ten_labels(data, seed)
        at_once = simulate(start(folder, f"whole-{seed}", rows, labels, "--seed", seed), rows)
        study, first, both = in_two_parts(folder, f"grown-{seed}", rows, labels, seed)
        answers.append((at_once, first, both))
        exports.append(is_past_its_bound(study, labels_of(rows)))
        failures += past_the_bound(study, labels_of(rows), range(seed, runs, seeds))
        print(f"seed {seed}: {at_once} answers at once; {first} and then {both - first} more", flush=True)
    at_once, first, both = np.array(answers).T
    low, high = binomtest(sum(failures), len(failures)).proportion_ci()
    print(f"All at once: {at_once.mean():.0f} answers. In two parts: {first.mean():.0f}, and {both.mean():.0f} in all.")
    print(f"Ratio: {both.sum() / at_once.sum():.2f} ({min(both / at_once):.2f} to {max(both / at_once):.2f} by seed)")
    print(f"Runs past the bound: {sum(failures)} of {len(failures)} ({low:.1%} to {high:.1%})")
    print(f"The seeds' own exports past it: {sum(exports)} of {seeds}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--runs", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data, options.seeds, options.runs, Path(scratch))
