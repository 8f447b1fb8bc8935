"""Whether reading a table in int8 leaves people more to judge than reading it in float32.

python -m benchmarks.precision DATA [--seeds 40]

DATA holds banking77/ and votes/, as for benchmarks.less_work. For each seed, both precisions learn from the same random
rows. Those that were not learned from give the accuracy, and a simulated checker certifies them at 5%.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import sem

from benchmarks import corpus_studies as studies
from benchmarks.people import records
from benchmarks.rows import baseline, read, written
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.reading.job import ToRead
from cp_tui.study.labelling import corpus
from cp_tui.study.storage.file import Study
from tests.support.certifying import said


def accuracy(labelling, features, truth, lessons, seed):
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    taught = Lessons.of({row: said(labelling.label_ids[truth[row]]) for row in shuffled[:lessons]}, labelling)
    held_out = shuffled[lessons:]
    return np.mean(LabelPredictions.after(features, taught, labelling).guesses[held_out, 0] == truth[held_out])


def measured(rows, labels, lessons, int8, seeds):
    """A row for each seed, with the percentages right and judged."""
    with tempfile.TemporaryDirectory() as scratch, patch.object(ToRead, "int8", int8):
        file, path = written(rows, Path(scratch) / "rows.csv"), Path(scratch) / "study.db"
        studies.run("label", file, "--labels", labels, "--no-tune", "--error", "5%", "--study", path)
        with Study.open(path) as study:
            labelling = corpus.require(study)
            features = Planner(study).features(labelling)
    labelling = replace(labelling, taggers={}, random_value="")  # Each seed then draws one sample for both precisions.
    truth = np.array([labelling.task.labels.ids.index(label) for _, label in rows])
    right = [accuracy(labelling, features, truth, lessons, seed) for seed in range(seeds)]
    judged = [baseline(labelling, features, truth, lessons, True, seed)[0] for seed in range(seeds)]
    return 100 * np.array([right, judged]).T


def compare(name, rows, labels, lessons, seeds):
    plain, rounded = (measured(rows, labels, lessons, int8, seeds) for int8 in (False, True))
    print(f"{name}, {len(rows):,} rows, after learning from {lessons:,}:")
    for figure, one, other in zip(("right", "judged"), plain.T, rounded.T, strict=True):
        change = f"{np.mean(other - one):+.2f} ± {2 * sem(other - one):.2f}"
        print(f"  {one.mean():.1f}% {figure} in float32, and {other.mean():.1f}% in int8 ({change})", flush=True)


def main(data, seeds):
    votes = defaultdict(Counter)
    for row in records(data / "votes" / "cebab-food.csv"):
        votes[row["text"]][row["label"]] += 1
    reviews = [(text, each.most_common(1)[0][0]) for text, each in votes.items()]
    compare("Reviews", reviews, data / "votes" / "labels.txt", 400, seeds)
    compare("Banking77", read(data / "banking77" / "test.csv"), data / "banking77" / "labels.txt", 400, seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    main(options.data, options.seeds)
