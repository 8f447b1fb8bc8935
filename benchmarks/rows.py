"""The work that a certificate takes for a table with its own labels, with a simulated checker who is always right.

python -m benchmarks.rows BANKING77_FOLDER [--seeds 10]

The folder holds train.csv and test.csv, from the repository PolyAI-LDN/task-specific-datasets.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import corpus_studies as studies
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.planning import freezing
from cp_tui.labelling.planning.planner import Planner
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.standing import standing
from cp_tui.study.storage.file import Study
from tests.support.certifying import said

RANDOM_LESSONS = (500, 1_000, 2_000, 3_000)


def read(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.reader(lines))[1:]


def written(rows, file):
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("text", "label"), *rows])
    return file


def wrong_in_export(study, rows):
    studies.run("export", "--labelled", out := study.with_suffix(".out.csv"), "--study", study)
    return np.mean([found[-7] != label for found, (_, label) in zip(read(out), rows, strict=True)])


def certified(file, rows, labels, study, seed):
    """The shares judged and left wrong, through the commands."""
    studies.run("label", file, "--labels", labels, "--no-tune", "--error", "5%", "--seed", seed, "--study", study)
    studies.run("simulate", file, "--study", study)
    return studies.status(study)["judged"] / len(rows), wrong_in_export(study, rows)


def baseline(labelling, features, truth, lessons, by_doubt, seed):
    """The same shares, after learning from some random rows, and with the rest in order of doubt or at random."""
    names, shuffled = labelling.label_ids, np.random.default_rng(seed).permutation(len(truth))
    taught = Lessons.of({row: said(names[truth[row]]) for row in shuffled[:lessons]}, labelling)
    predictions = LabelPredictions.after(features, taught, labelling)
    pool = shuffled[lessons:]
    if by_doubt:
        pool = pool[np.argsort(predictions.doubt[pool], kind="stable")]
    freeze = freezing.freeze(labelling, lambda rows: predictions.suggestions(rows, names), predictions.risk, pool, seed)
    answers = {row: said(names[truth[row]]) for row in (*shuffled[:lessons], *pool[freeze.sample])}
    standing_rows = np.setdiff1d(pool[: standing(freeze, answers).cut], list(answers))
    wrong = predictions.guesses[standing_rows, 0] != truth[standing_rows]
    return 1 - len(standing_rows) / len(truth), wrong.sum() / len(truth)


def report(name, runs):
    judged, wrong = 100 * np.array(runs).T
    print(
        f"{name:52}{judged.mean():5.1f}% judged ({judged.min():.1f}-{judged.max():.1f}); "
        f"{wrong.mean():.1f}% left wrong (at most {wrong.max():.1f})",
        flush=True,
    )


def main(data, seeds, folder):
    train, test = read(data / "train.csv"), read(data / "test.csv")
    (labels := folder / "labels.txt").write_text("\n".join(dict.fromkeys(label for _, label in train)))
    for name, rows in (("train", train), ("all", train + test)):
        file = written(rows, folder / f"{name}.csv")
        runs = [certified(file, rows, labels, folder / f"{name}-{seed}.db", seed) for seed in range(seeds)]
        report(f"{name}, {len(rows):,} rows", runs)
    with Study.open(folder / "all-0.db") as study:
        labelling = corpus.require(study)
        features = Planner(study).features(labelling)
    truth = np.array([labelling.task.labels.ids.index(label) for _, label in rows])
    ways = [("no learning", 0, True), ("no learning, random order", 0, False)]
    ways += [(f"learning from {count:,} random rows", count, True) for count in RANDOM_LESSONS]
    for name, lessons, by_doubt in ways:
        report(name, [baseline(labelling, features, truth, lessons, by_doubt, seed) for seed in range(seeds)])
    for name, model in (("minilm", "minilm"), ("the study of train.csv", folder / "train-0.db")):
        study = folder / f"new-{len(name)}.db"
        studies.run(
            "label", written(test, folder / "test.csv"), "--labels", labels, "--models", model, "--study", study
        )
        print(f"test.csv with no judgment, by {name}: {100 * (1 - wrong_in_export(study, test)):.1f}% right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data, options.seeds, Path(scratch))
