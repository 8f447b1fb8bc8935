"""Coverage and set size on Brown's test split with two and three blanks in a sentence."""

import argparse

import numpy as np

from cp_tui.conformal.intervals import mean_interval, share_interval
from cp_tui.corpora import BROWN, examples
from cp_tui.predictors import corpus_scores
from cp_tui.predictors.catalog import Catalog
from cp_tui.predictors.inference import distributions
from cp_tui.tasks import TASKS
from cp_tui.training.adopting import obtain


def measure(model, task, blanks, count):
    stored = corpus_scores.obtain(model, task, blanks)
    calibrations = {"each blank": stored.each_blank(blanks), "joint": stored.joint(blanks)}
    thresholds = [calibration.threshold(task.confidence) for calibration in calibrations.values()]
    chosen = examples.first(count, task, BROWN.splits().test, blanks)
    found = distributions(model, task, [example.query for example in chosen], "Testing")
    table = np.array(
        [
            [
                [(blank.score(answer) <= q, blank.size(q)) for q in thresholds]
                for blank, answer in zip(row, e.answers, strict=True)
            ]
            for e, row in zip(chosen, found, strict=True)
        ],
        dtype=float,
    )
    sentences = np.arange(len(chosen))
    for number, claim in enumerate(calibrations):
        covered, sizes = table[:, :, number, 0], table[:, :, number, 1].mean(axis=1)
        promised = covered.min(axis=1) if claim == "joint" else covered.mean(axis=1)
        size = "{:,.2f} ({:,.2f} to {:,.2f})".format(sizes.mean(), *mean_interval(sizes, sentences))
        print(
            f"{model.name}, {task.name}, {blanks} blanks, {claim}: coverage {{:.1%}} ({{:.1%}} to {{:.1%}}), ".format(
                promised.mean(), *share_interval(promised, sentences)
            )
            + f"all at once {covered.min(axis=1).mean():.1%}, "
            + ("everything" if np.isinf(thresholds[number]) else f"mean size {size}"),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default="bilstm,bert")
    parser.add_argument("--items", type=int, default=600)
    arguments = parser.parse_args()
    catalog = Catalog.from_environment()
    for name in arguments.models.split(","):
        model = obtain(catalog, name)
        for task in (TASKS["word"], TASKS["pos"]):
            for blanks in (2, 3):
                measure(model, task, blanks, arguments.items)


if __name__ == "__main__":
    main()
