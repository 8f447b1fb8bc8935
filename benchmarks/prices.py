"""How far the work that `label` estimates for each bound is from the work that simulated runs take.

python -m benchmarks.prices DATA [--seeds 3] [--jobs NAME ...] [--folder DIR]

DATA holds banking77/ and votes/, as for benchmarks.less_work. There is no fine-tuning.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import corpus_studies as studies
from benchmarks import in_memory
from benchmarks.people import records
from benchmarks.rows import read, written
from cp_tui.goals.error_rate.goal import ErrorRate
from cp_tui.seeding import shuffled

LATER = 100  # answers, after which the estimates are read again


def _banking(data, labels, rows):
    every = dict(read(data / "banking77" / "train.csv"))
    names = shuffled(sorted(set(every.values())), "prices")[:labels]
    return shuffled([row for row in every.items() if row[1] in names], "prices")[:rows], "\n".join(names)


def _reviews(data, rows):
    votes = defaultdict(Counter)
    for row in records(data / "votes" / "cebab-food.csv"):
        votes[row["text"]][row["label"]] += 1
    commonest = [(text, each.most_common(1)[0][0]) for text, each in votes.items()]
    return shuffled(commonest, "prices")[:rows], (data / "votes" / "labels.txt").read_text()


JOBS = {
    "banking-10": lambda data: _banking(data, 10, 1_200),
    "banking-77": lambda data: _banking(data, 77, 1_000),
    "reviews": lambda data: _reviews(data, 600),
}


def _estimate(run, error, after):
    """All the work under that bound, as the run's first batch after so many answers priced it."""
    asked = 0
    for batch, (answered, *_) in zip(run.batches, run.shown, strict=True):
        asked += len(batch.suggestions.units)
        estimate = batch.prices[error].plus(asked)
        if answered >= after:
            break
    return estimate


def measure(name, data, seeds, folder):
    """The estimates are those of a study with the default bound, whose lead wonders about the others."""
    rows, labels = JOBS[name](data)
    study, labels_file = folder / f"{name}.db", folder / f"{name}.txt"
    labels_file.write_text(labels)
    studies.run("label", written(rows, folder / f"{name}.csv"), "--labels", labels_file, "--no-tune", "--study", study)
    runs = {}
    for error in ErrorRate.priced_bounds:
        labelling, features = in_memory.opened(study, error, 1)
        runs[error] = [in_memory.Run(labelling, features, lambda unit, *_: rows[unit][1], it) for it in range(seeds)]
    at_the_default = runs[ErrorRate.priced_bounds[0]]
    for error, own in runs.items():
        taken = [run.finish().answers for run in own]
        cells = [f"{name}, {len(rows):,} rows", f"{float(error):.0%}", f"{mean(taken):.0f} ({min(taken)}-{max(taken)})"]
        for after in (0, LATER):
            estimates = [_estimate(run, error, after) for run in at_the_default]
            expected, least, most = map(mean, zip(*estimates, strict=True))
            held = sum(it.least <= answers <= it.most for it, answers in zip(estimates, taken, strict=True))
            cells.append(f"{expected:.0f} ({least:.0f}-{most:.0f}), {expected / mean(taken) - 1:+.0%}, held {held}")
        print(" | ".join(cells), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--folder", type=Path, help="Keep the studies here.")
    given = parser.parse_args()
    print(f"File | Bound | Answers taken | Estimated at the start | Estimated after about {LATER} answers")
    with tempfile.TemporaryDirectory() as scratch:
        for job in given.jobs:
            measure(job, given.data, given.seeds, given.folder or Path(scratch))
