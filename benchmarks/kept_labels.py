"""The work that kept labels save, and how often the bound then fails.

python -m benchmarks.kept_labels BANKING77_FOLDER [--seeds 10] [--runs 500]

Each seed has its own 1,200 rows under ten labels, and a bound of 5%. A simulated checker who is always right answers
through the commands, without fine-tuning. The runs of one seed share its freeze, and each draws its own sample.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.changing_minds import ten_labels
from benchmarks.corpus_studies import run, status
from benchmarks.histories import labels_of
from benchmarks.rows import written
from cp_tui.labelling.planning.orders import draw_sample
from cp_tui.seeding import shuffled
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from cp_tui.study.storage.file import Study
from tests.support.certifying import said

KEPT = 150


def certified(folder, name, rows, labels, kept, seed):
    """A finished study, and the answers that it asked for."""
    (listed := folder / "labels.txt").write_text("\n".join(labels))
    file = written([(text, label if at in kept else "") for at, (text, label) in enumerate(rows)], folder / "rows.csv")
    study, flags = folder / f"{name}-{seed}.db", ["--keep-labels", "--annotator", "lab"] if kept else []
    run("label", file, "--labels", listed, "--error", "5%", "--no-tune", "--seed", seed, *flags, "--study", study)
    run("simulate", written(rows, folder / "known.csv"), "--study", study)
    found = status(study)
    return study, found["opinions"] - found["kept"]


def past_the_bound(path, truth, runs, seed):
    """For each new sample of the study's frozen labels, whether its export would have too many errors."""
    with Study.open(path) as study:
        state = LabellingState(study)
    freeze, settled = state.freeze, {unit: said(label) for unit, label in enumerate(truth)}
    pool = np.array(freeze.suggestions.units[: freeze.pool])
    wrong = np.array([freeze.is_an_error(place, settled[unit].answer) for place, unit in enumerate(pool)])
    firsts = np.array([state.first_like(unit) for unit in pool])
    print(f"seed {seed}: {wrong.sum()} frozen labels are wrong, and the bound allows {freeze.most_wrong}")
    for number in range(runs):
        sample = draw_sample(seed * runs + number, len(truth), pool, len(freeze.sample))
        cut = standing(replace(freeze, sample=sample.tolist()), settled).cut
        is_judged = np.isin(firsts, [*firsts[sample], *firsts[cut:]])
        yield wrong[~is_judged].sum() > freeze.most_wrong


def spread(values):
    return f"{np.mean(values):.0f} ({min(values)} to {max(values)})"


def main(data, seeds, runs, folder):
    without, with_kept, failures = [], [], []
    for seed in range(seeds):
        rows, labels = ten_labels(data, seed)
        kept = set(shuffled(range(len(rows)), "kept", seed)[:KEPT])
        without.append(certified(folder, "none", rows, labels, set(), seed)[1])
        study, answers = certified(folder, "kept", rows, labels, kept, seed)
        with_kept.append(answers)
        failures += past_the_bound(study, labels_of(rows).tolist(), runs // seeds, seed)
        print(f"seed {seed}: {without[-1]} answers with none, and {answers} with {KEPT} kept", flush=True)
    saved = np.subtract(without, with_kept)
    print(f"Answers with none: {spread(without)}. With {KEPT} kept: {spread(with_kept)}. Saved: {spread(saved)}.")
    low, high = binomtest(int(sum(failures)), len(failures)).proportion_ci()
    print(f"Runs past the bound: {sum(failures)} of {len(failures)} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--runs", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data, options.seeds, options.runs, Path(scratch))
