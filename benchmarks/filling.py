"""Coverage and size of `fill`'s sets on Brown's test split: by place, number of blanks, and amount of context."""

import argparse
from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np

from cp_tui.conformal.intervals import share_interval
from cp_tui.corpora import BROWN
from cp_tui.corpora.drawing import Drawing, Passages
from cp_tui.guarantees import ORIGINAL
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.sets.fill.choosing import calibrated_models
from cp_tui.tasks import WORD
from cp_tui.tasks.scopes import Question

ALONE = Drawing("sentence")
TEXTS = {
    "alone": (0, 0),
    "second of two": (1, 0),
    "first of two": (0, 1),
    "first of a document": (0, 999),
    "last of a document": (999, 0),
    "in its whole document": (999, 999),
}


def summary(rows):
    """Each row is a sentence's (covered, size)."""
    covered, sizes = np.array(rows).T
    low, high = share_interval(covered, np.arange(len(covered)))
    finite = np.isfinite(sizes)
    everything = "" if finite.all() else f" ({1 - finite.mean():.0%} are everything)"
    return (
        f"n {len(rows):,}, {covered.mean():.1%} ({low:.1%} to {high:.1%}), size {sizes[finite].mean():,.0f}{everything}"
    )


def outcome(distribution, answer, calibration):
    threshold = calibration.threshold(WORD.confidence)
    return distribution.score(answer) <= threshold, distribution.size(threshold) if np.isfinite(threshold) else np.inf


def measure(calibrated, blanks, count):
    model, rows = calibrated.model, defaultdict(list)
    pooled = corpus_scores.obtain(model, WORD, drawing=ALONE).pooled()
    chosen = list(islice(ALONE.blanks(WORD, BROWN, BROWN.splits().test, blanks), count))
    predicted = distributions(model, WORD, [example.query for example in chosen], "Testing")
    for example, found in zip(chosen, predicted, strict=True):
        for joint in (False, True)[:blanks]:
            applied = calibrated.apply(Question(example.query, hidden=blanks), joint)
            covered, sizes = np.array(list(map(outcome, found, example.answers, (a.calibration for a in applied)))).T
            rows["joint" if joint else "each blank"].append((covered.min() if joint else covered.mean(), sizes.mean()))
        if blanks == 1:
            rows[f"{applied[0].place}, by place"].append(rows["each blank"][-1])
            rows[f"{applied[0].place}, pooled"].append(outcome(found[0], example.answers[0], pooled))
    for name in sorted(rows):
        print(f"{model.name}, {blanks} in a sentence, {name}: {summary(rows[name])}", flush=True)


def measure_context(calibrated, count):
    """The same sentences each time, as if their documents had only so many others before and after them."""
    passages = Passages(BROWN, "")
    chosen = list(islice(ALONE.blanks(WORD, BROWN, BROWN.splits().test), count))
    for name, sides in TEXTS.items():
        queries = [replace(each.query, context=passages.within(each.sentence, *sides)) for each in chosen]
        predicted = zip(chosen, queries, distributions(calibrated.model, WORD, queries, "Testing"), strict=True)
        rows = [
            outcome(found, example.answers[0], calibrated.apply(Question(query), joint=False)[0].calibration)
            for example, query, (found,) in predicted
        ]
        print(f"{calibrated.model.name}, {name}: {summary(rows)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default="bilstm,bert")
    parser.add_argument("--items", type=int, default=600, help="sentences with several blanks, or in each text")
    arguments = parser.parse_args()
    for calibrated in calibrated_models(None, Catalog.from_environment(), WORD, ORIGINAL, arguments.models.split(",")):
        for blanks, count in ((1, 5_734), (2, arguments.items), (3, arguments.items)):
            measure(calibrated, blanks, count)
        measure_context(calibrated, arguments.items)


if __name__ == "__main__":
    main()
