"""Certificates with people who differ and slip: how often they fail, their work, and the range shown for that work.

python -m benchmarks.people VOTES_FOLDER BANKING77_FOLDER SCREENING_CSV [--learners 10] [--samples 50]

VOTES_FOLDER has cebab-food.csv, with a row for each crowd worker's vote, and labels.txt. Each learner is run once, and
its freeze is then finished with that many samples.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import corpus_studies as studies
from benchmarks import in_memory
from benchmarks.rows import written
from cp_tui.seeding import shuffled, uniform

ABSTRACTS, ABSTRACT_WORDS = 1_000, 200


def records(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def study_of(folder, name, texts, labels):
    file = written([(text, "") for text in texts], folder / f"{name}.csv")
    if not (study := folder / f"{name}.db").exists():
        studies.run("label", file, "--labels", labels, "--study", study)
    return study


def voting(votes):
    """Each seed puts the workers in another order."""
    return lambda seed, _labels: lambda unit, k, _favourite: shuffled(enumerate(votes[unit]), seed, unit)[k][1]


def checking(truth, slips=0.0, anchoring=0.0):
    """An anchored checker takes the model's label for that share of answers, as though they could see it."""

    def for_a_run(seed, labels):
        def vote(unit, k, favourite):
            if uniform("anchor", seed, unit, k) < anchoring:
                return favourite
            if uniform("slip", seed, unit, k) < slips:
                others = [label for label in labels if label != truth[unit]]
                return others[int(uniform("other", seed, unit, k) * len(others))]
            return truth[unit]

        return vote

    return for_a_run


def report(name, study, people, error, overlap, options):
    labelling, features = in_memory.opened(study, error, overlap)
    outcomes = []
    for seed in range(options.learners):
        run, generator = (
            in_memory.Run(labelling, features, people(seed, labelling.label_ids), seed),
            np.random.default_rng(seed),
        )
        samples = (
            generator.choice(run.freeze.pool, len(run.freeze.sample), replace=False) for _ in range(options.samples)
        )
        outcomes += [run.finish(sample.tolist()) for sample in samples]
    work = np.array([each.answers for each in outcomes]) / labelling.units
    held = [[shown.least <= left <= shown.most for shown, left, _ in each.shown] for each in outcomes]
    first = outcomes[0].shown[0][0]
    print(
        f"{name}, {float(labelling.error):.0%}, overlap {overlap}: {work.mean():.2f} answers a row "
        f"({np.quantile(work, 0.1):.2f}-{np.quantile(work, 0.9):.2f}); "
        f"{sum(each.wrong > labelling.most_wrong for each in outcomes)} of {len(outcomes)} runs past the bound; "
        f"the first range ({first.least:,}-{first.most:,}) held in {np.mean([each[0] for each in held]):.0%}, "
        f"and all ranges in {np.mean(np.concatenate(held)):.0%}",
        flush=True,
    )


def main(options, folder):
    votes = defaultdict(list)
    for row in records(options.votes / "cebab-food.csv"):
        votes[row["text"]].append(row["label"])
    study = study_of(folder, "votes", votes, options.votes / "labels.txt")
    for overlap in (2, 1):
        for error in ("5/100", "10/100"):
            report("Reviews", study, voting(list(votes.values())), error, overlap, options)

    rows = records(options.banking77 / "test.csv")
    study = study_of(folder, "banking77", [row["text"] for row in rows], options.banking77 / "labels.txt")
    truth = [row["category"] for row in rows]
    report("Banking77 with 5% slips", study, checking(truth, slips=0.05), "5/100", 2, options)
    report("Banking77 with 30% anchoring", study, checking(truth, anchoring=0.3), "5/100", 2, options)

    rows = [row for row in records(options.screening) if row["abstract"]][:ABSTRACTS]
    (labels := folder / "screening.txt").write_text("exclude\ninclude\n")
    study = study_of(folder, "abstracts", [" ".join(row["abstract"].split()[:ABSTRACT_WORDS]) for row in rows], labels)
    truth = [("exclude", "include")[int(row["label_included"])] for row in rows]
    for error in ("2/100", "5/100", "10/100", "20/100"):
        report("Abstracts", study, checking(truth), error, 1, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("votes", "banking77", "screening"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--learners", type=int, default=10)
    parser.add_argument("--samples", type=int, default=50)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
